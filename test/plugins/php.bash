# shellcheck shell=bash
# How the tests and the soak start PHP.

# Where ./dev unpacks PHP, on a machine that lacks it.
PATH=$TOP_SRCDIR/build/servers/usr/bin:$PATH

# Sets PHP to a command that loads every extension that there is.
find_php() {
    local program extension
    program=$(command -v php8.2) || return
    PHP=("$program" -n)
    # Some need an earlier one, which this order gives them.
    for extension in "${program%/bin/*}"/lib/php/20220829/{pdo,xml,dom,[!x]*,xml?*,xsl}.so; do
        [[ ${PHP[*]} == *"=$extension"* || $extension == */opcache.so ]] ||
            PHP+=(-d "extension=$extension")
    done
}
