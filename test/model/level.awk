# Reads the "rss KIB" lines of a run, and fails unless RSS is level at the end: the mean of the
# last quarter may be `percent` above that of the second. The first quarter is for warming up.
# With `figure` set, it does the same for the lines that start with that word.

BEGIN {
    name = figure && figure != "rss" ? figure : "RSS"
}

function mean(quarter,    first, last, i, sum) {
    first = int(count * (quarter - 1) / 4)
    last = int(count * quarter / 4)
    for (i = first; i < last; i++)
        sum += samples[i]
    return sum / (last - first)
}

$1 == tolower(name) {
    samples[count++] = $2
}

END {
    if (count < 100) {
        print "too few samples of " name ": " count + 0
        exit 1
    }
    level = mean(4) <= mean(2) * (1 + (percent ? percent : 10) / 100)
    printf "%s %s: %d, %d, %d and %d%s by quarter\n", name, level ? "is level" : "grows",
        mean(1), mean(2), mean(3), mean(4), name == "RSS" ? " KiB" : ""
    exit !level
}
