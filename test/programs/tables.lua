-- Builds and collects trees and strings, and prints their sizes.
local function tree(depth)
    if depth == 0 then return {} end
    return { tree(depth - 1), tree(depth - 1), tostring(depth):rep(depth) }
end

local function weight(node)
    if not node[1] then return 1 end
    return weight(node[1]) + weight(node[2]) + #node[3]
end

local parts = {}
for round = 1, 60 do
    parts[round] = tostring(weight(tree(4 + round % 11))):rep(round * 100)
    print(parts[round]:sub(1, 20), #table.concat(parts))
end
