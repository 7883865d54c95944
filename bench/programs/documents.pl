# Keep a large store of documents with their metadata, and revise them, as a wiki's cache does.
use strict;
use warnings;

my $seed = 1;

sub random {
    $seed = ($seed * 1103515245 + 12345) % 2147483648;
    return ($seed >> 8) % $_[0];
}

# Most paragraphs are short, and one in 500 is an attachment.
sub document {
    my @paragraphs = map { 'text ' x (random(500) ? 4 << random(8) : 2000 + random(20000)) }
        0 .. random(4);
    return { title => "page$_[0]", author => 'user' . random(9000), paragraphs => \@paragraphs,
        links => [ map { 'page' . random(100000) } 0 .. random(3) ] };
}

my $count = 100000;
my %store = map { ("page$_" => document($_)) } 0 .. $count - 1;
my $checksum = 0;
for (1 .. $count / 2) {
    my $number = random($count);
    $store{"page$number"} = document($number);
    my $linked = $store{ $store{ 'page' . random($count) }{links}[0] };
    $linked->{rendered} = join "\n", $linked->{title}, @{ $linked->{paragraphs} };
    $checksum = ($checksum * 31 + length $linked->{rendered}) % 1000000007;
}
print "$checksum\n";
