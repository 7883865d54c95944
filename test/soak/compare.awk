# Prints each result that differs from glibc's, headed "explained" if it is listed as such.
# usage: awk -v part=PART -v mode=MODE -f compare.awk EXPLAINED GLIBC_RESULTS RESULTS

FILENAME == ARGV[1] {
    if ($1 == part && $2 == mode)
        explained[$3] = $4
    next
}

# A name may come more than once.
{
    name = $1
    names[name]
    $1 = ""
    values[FILENAME, name] = values[FILENAME, name] $0
}

function value(file, name) {
    return (file, name) in values ? substr(values[file, name], 2) : "missing"
}

END {
    for (name in names) {
        ours = value(ARGV[3], name)
        theirs = value(ARGV[2], name)
        heading = name in explained && explained[name] == ours ? "explained: " : ""
        if (ours != theirs)
            print heading mode ": " name ": " ours "; on glibc: " theirs
    }
}
