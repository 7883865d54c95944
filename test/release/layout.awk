# SPDX-License-Identifier: LGPL-2.1-or-later
# Reads a release's header. Writes a program that repeats its prototypes, which a changed one
# contradicts, and prints its enumerators and the places and sizes of its fields.
BEGIN { print "#include <tcalloc.h>\nint main(void) {" }
/^[a-z].*\(.*\);$/ && !/^typedef/ { print }
/^(struct|enum) .*\{/ { kind = $1; type = $2 }
{ sub(/\/\*.*/, "") }
kind == "enum" {
    for (rest = $0; match(rest, /TCALLOC_[A-Z_]+/); rest = substr(rest, RSTART + RLENGTH)) {
        name = substr(rest, RSTART, RLENGTH)
        printf "printf(\"%s %%d\\n\", %s);\n", name, name
    }
}
/\};/ { kind = "" }
kind == "struct" && /;/ {
    name = $NF
    gsub(/^\*|(\[.*)?;/, "", name)
    printf "printf(\"%s.%s %%zu %%zu\\n\", offsetof(struct %s, %s), sizeof ((struct %s *)0)->%s);\n",
        type, name, type, name, type, name
}
END { print "return 0; }" }
