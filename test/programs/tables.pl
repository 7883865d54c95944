# Grows and drops hashes, arrays and strings, and prints what is left.
use strict;
use warnings;

my (%table, $text);
for my $step (1 .. 200_000) {
    my $key = $step * 7919 % 5003;
    push @{ $table{$key} }, chr(97 + $step % 26) x ($step % 200);
    delete $table{ $step % 5003 } if $step % 11 == 0;
    $text .= "$key,";
}
$text =~ s/(\d)\1/<$1>/g;
print length($text), "\n";
print "$_ ", unpack('%32C*', join '', @{ $table{$_} }), "\n" for sort keys %table;
