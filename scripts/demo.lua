-- A screenful of real models, each solved with no options and with a proven bound on its error.
local bellman = require "bellman"

local function solve(title, name, params)
  local model = bellman.load(name, params)
  local result = model:solve()
  print(("\n%s: %d states in %.2f ms, every value within %.1e"):format(
    title, model.state_count, 1000 * result.seconds, result.error_bound))
  return result
end

local function first_state(policy, wanted)
  for state, action in pairs(policy) do
    if action == wanted then return state end
  end
end

print "Five models, each solved by model:solve() with a proven bound on its error."

local map = { "S..#......", ".#.#.####.", ".#...-..#.", ".####.#...", "......#.-G" }
local maze = solve("A slippery maze", "gridworld", { map = table.concat(map, "\n") })
local arrows = { up = "^", down = "v", left = "<", right = ">" }
for row, line in ipairs(map) do
  print("  " .. line:gsub("()(.)", function(column, symbol)
    return (symbol ~= "#" and arrows[maze.policy[{ row = row, column = column }]] or symbol) .. " "
  end))
end

local shop = solve("A shop's stock", "inventory")
print(("  Order when fewer than %d are left; from empty, order %d. That is worth %.2f."):format(
  first_state(shop.policy, 0), shop.policy[0], shop.value))

local queue = solve("A queue with two speeds", "queue")
print(("  Serve fast once %d or more are waiting. From empty that costs %.2f."):format(
  first_state(queue.policy, "fast"), queue.value))

local rental = solve("Jack's car rental", "car_rental")
print(("  With 20 cars at one site and none at the other, move %d. Ten at each are worth %.2f."):format(
  rental.policy[{ first = 20, second = 0 }], rental.value))

local woods = solve("A forest with many ages", "forest", { ages = 100000, discount = 0.99 })
print(("  Cut at age %d. A new stand is worth %.2f."):format(first_state(woods.policy, "cut"), woods.value))

print "\nNext: docs/tutorial.md builds a model of your own, and scripts/ holds short lessons."
