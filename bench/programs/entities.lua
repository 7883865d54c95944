-- A game script's habits: short-lived tables, closures and strings over a long-lived world.
local seed = 1
local function random(bound)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 256 % bound + 1
end

local function spawn(id)
  local items = {}
  for slot = 1, random(6) do
    items[slot] = { name = "item" .. random(5000), weight = random(20) }
  end
  local entity = { name = "entity" .. id, position = { x = random(999), y = random(999) }, items = items }
  entity.move = function(dx, dy)
    entity.position = { x = entity.position.x + dx, y = entity.position.y + dy }
  end
  return entity
end

local function describe(entity)
  local parts = { entity.name, entity.position.x, entity.position.y }
  for _, item in ipairs(entity.items) do
    parts[#parts + 1] = item.name
  end
  return table.concat(parts, ",")
end

local world, checksum = {}, 0
for id = 1, 10000 do
  world[id] = spawn(id)
end
for step = 1, 25000 do
  world[random(#world)] = spawn(step)
  local entity = world[random(#world)]
  entity.move(random(9), random(9))
  checksum = (checksum * 31 + #describe(entity)) % 1000000007
end
print(checksum)
