# Group a service's events by user, and summarise each user's orders and words.
group_by(.user.name)[]
| {
    user: .[0].user.name,
    regions: map(.user.region) | unique,
    spent: [.[].items[] | .count * .price] | add,
    products: [.[].items[]] | group_by(.product)
        | map({key: .[0].product, value: map(.count) | add}) | from_entries,
    words: map(.message | split(" ")) | add | unique | length,
    latest: (max_by(.id) | del(.user) | .tags |= join(","))
  }
