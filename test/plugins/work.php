<?php
// Uses extensions that hand blocks to PHP, or take them from it or from their own libraries.
$rows = [];
for ($i = 0; $i < 300; $i++) {
    $rows[] = mb_strtoupper(iconv('ISO-8859-1', 'UTF-8', "gr\xfc\xdfe $i"));
}
(new Collator('de'))->sort($rows);
$document = new DOMDocument();
$document->loadXML('<a><b>' . implode('</b><b>', $rows) . '</b></a>');
echo (new DOMXPath($document))->evaluate('count(//b)'), ' ', md5(json_encode($rows)), ' ';
echo count(token_get_all(file_get_contents(__FILE__))) > 50 ? posix_getpwuid(0)['name'] : '', "\n";
