<?php
// SPDX-License-Identifier: LGPL-2.1-or-later
// Serves the same twenty requests over and over for so many seconds. Each must keep its digest.

function request(int $seed): string
{
    mt_srand($seed);
    $rows = [];
    $document = new DOMDocument();
    $list = $document->appendChild($document->createElement('list'));
    for ($left = mt_rand(100, 6000); $left > 0; $left--) {
        $text = str_repeat("r\u{e9}sum\u{e9} " . mt_rand(), 1 << mt_rand(0, 7));
        $rows[mt_rand(0, 3000)][] = mb_strtoupper($text);
        $list->appendChild($document->createElement('item', substr(md5($text), mt_rand(0, 30))));
    }
    $keys = array_map('strval', array_keys($rows));
    (new Collator('de'))->sort($keys);
    $page = '';
    foreach (json_decode(json_encode($rows), true) as $row) {
        $page .= preg_replace('/\d+/', '<b>$0</b>', implode(',', $row));
    }
    return md5($page . implode(',', $keys) . $document->saveXML());
}

$digests = [];
for ($end = time() + (int) $argv[1], $turn = 0; $turn < 20 || time() < $end; $turn++) {
    $digest = request($turn % 20);
    if (($digests[$turn % 20] ??= $digest) !== $digest) {
        fwrite(STDERR, "request $turn gave another page than before\n");
        exit(1);
    }
}
foreach ($digests as $seed => $digest) {
    echo "request-$seed $digest\n";
}
