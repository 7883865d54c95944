# Split log lines into nested hashes and summarise them, as a reporting script does.
use strict;
use warnings;

my $seed = 1;

sub random {
    $seed = ($seed * 1103515245 + 12345) % 2147483648;
    return ($seed >> 8) % $_[0];
}

my @lines = map {
    join ' ', 'host' . random(3000), '/' . join('/', map { 'dir' . random(40) } 0 .. random(4)),
        200 + 100 * random(4), random(90000), 'agent-' . ('x' x random(80))
} 1 .. 18000;

my $checksum = 0;
for my $pass (1 .. 3) {
    my %hosts;
    for my $line (@lines) {
        my ($host, $path, $status, $bytes, $agent) = split / /, $line;
        push @{ $hosts{$host}{$status} },
            { path => [ split m{/}, $path ], bytes => $bytes, agent => uc $agent };
    }
    for my $host (sort keys %hosts) {
        my $report = join ';', map { "$_->{bytes}:@{ $_->{path} }" }
            map { @{ $hosts{$host}{$_} } } sort keys %{ $hosts{$host} };
        $checksum = ($checksum * 31 + unpack '%32C*', $report) % 1000000007;
    }
}
print "$checksum\n";
