# shellcheck shell=bash
# An authoritative BIND on loopback, in the current directory. It asks nothing of any other server.

# Where ./dev unpacks it, on a machine that lacks it.
SERVERS=$TOP_SRCDIR/build/servers
PATH=$SERVERS/usr/bin:$SERVERS/usr/sbin:$PATH:/usr/sbin
export LD_LIBRARY_PATH=$SERVERS/usr/lib/$HOSTTYPE-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# configure_bind NAMES: a zone with so many names, and a port that is free for TCP and UDP.
configure_bind() {
    port=$(python3 -c 'import socket
tcp, udp = socket.socket(), socket.socket(type=socket.SOCK_DGRAM)
tcp.bind(("127.0.0.1", 0))
udp.bind(tcp.getsockname())
print(tcp.getsockname()[1])')
    rm -f zone.jnl
    awk -v names="$1" 'BEGIN {
        print "$TTL 60\n@ SOA ns admin 1 60 60 60 60\n@ NS ns\nns A 127.0.0.1"
        for (i = 0; i < names; i++)
            printf "host%d A 192.0.2.%d\n TXT \"%0" (1 + i % 200) "d\"\n", i, i % 256, i
    }' >zone
    cat >named.conf <<END
options {
    directory "$PWD";
    listen-on port $port { 127.0.0.1; };
    listen-on-v6 { none; };
    recursion no;
    notify no;
    dnssec-validation no;
    trust-anchor-telemetry no;
    pid-file "pid";
    session-keyfile none;
    max-records-per-type 0;
};
controls { };
zone "example.test" { type primary; file "zone"; allow-update { 127.0.0.1; }; };
END
}

# start_bind RUNNER...: no question is sent until its log shows that the port is its own.
start_bind() {
    : >named.log
    "$@" named -g -4 -n 2 -c "$PWD/named.conf" 2>named.log 3>&- &
    named=$!
    until grep -q ' running$' named.log; do
        kill -0 "$named" || fail "named did not start:" "$(tail named.log)" || return
        sleep 0.05
    done
    ! grep -E 'could not listen|not listening|address in use' named.log >&2
}

stop_bind() {
    local stopping=$named
    named=
    kill "$(<pid)"
    wait "$stopping" || fail "named ended with status $?:" "$(tail -n 40 named.log)"
}

query() {
    dig -r @127.0.0.1 -p "$port" +noall +answer +authority +norecurse +timeout=60 "$@"
}

# exercise_bind ROUND: updates the zone, and prints answers by UDP, by TCP and by zone transfer.
exercise_bind() {
    awk -v port="$port" -v round="$1" 'BEGIN {
        print "server 127.0.0.1 " port "\nzone example.test"
        for (i = 0; i < 200; i++) {
            print "update delete host" (round * 200 + i) ".example.test"
            printf "update add new%d.example.test 60 TXT \"%d\"\n", i, round
            if (i % 50 == 49) print "send"
        }
    }' | nsupdate -v -t 60
    query host{0..400..7}.example.test
    query +tcp +keepopen -t TXT host{0..400..7}.example.test | sort
    query example.test AXFR | sort
}
