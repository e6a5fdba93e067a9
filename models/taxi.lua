-- Fetch a passenger from one of four stands and drive them to another, as in Gymnasium.
local bellman = require "bellman"
local expect = require "bellman.expect"

local SIZE = 5
local STANDS = { "red", "green", "yellow", "blue" }
local STAND_AT = { { [1] = "red", [5] = "green" }, {}, {}, {}, { [1] = "yellow", [4] = "blue" } }
-- For each row, the columns that have a wall on their east side.
local WALLS = {
  { [2] = true }, { [2] = true }, {}, { [1] = true, [3] = true }, { [1] = true, [3] = true },
}
local HEADINGS = { south = { 1, 0 }, north = { -1, 0 }, east = { 0, 1 }, west = { 0, -1 } }

local function drive(state, heading)
  local row, column = state.row + heading[1], state.column + heading[2]
  local walled = column ~= state.column and WALLS[row][math.min(column, state.column)]
  if not walled and row >= 1 and row <= SIZE and column >= 1 and column <= SIZE then
    state.row, state.column = row, column
  end
end

-- The taxi is anywhere, and the passenger waits at one stand to go to another.
local function start(to)
  local probability = 1 / (SIZE * SIZE * #STANDS * (#STANDS - 1))
  for cell = 0, SIZE * SIZE - 1 do
    for _, passenger in ipairs(STANDS) do
      for _, destination in ipairs(STANDS) do
        local state = { row = cell // SIZE + 1, column = cell % SIZE + 1 }
        state.passenger, state.destination = passenger, destination
        to(state, passenger == destination and 0 or probability)
      end
    end
  end
end

---@param params? table<string, number> any of the names below
return function(params)
  local p = bellman.params(params, {
    step = -1, -- the reward for any step but the two below
    delivery = 20,
    mistake = -10, -- for picking up or dropping off where that cannot be done
    discount = 0.99,
  })
  for _, name in ipairs { "step", "delivery", "mistake" } do
    expect.number(p[name], name)
  end

  return bellman.mdp {
    discount = p.discount,
    states = bellman.space {
      { "row", 1, SIZE },
      { "column", 1, SIZE },
      { "passenger", { "red", "green", "yellow", "blue", "taxi" } },
      { "destination", STANDS },
    },
    actions = { "south", "north", "east", "west", "pick_up", "drop_off" },
    start = start,
    terminal = function(state) return state.passenger == state.destination end,
    transition = function(state, action, to)
      local stand, reward = STAND_AT[state.row][state.column], p.step
      if HEADINGS[action] then
        drive(state, HEADINGS[action])
      elseif action == "pick_up" and state.passenger == stand then
        state.passenger = "taxi"
      elseif action == "drop_off" and state.passenger == "taxi" and stand then
        state.passenger, reward = stand, stand == state.destination and p.delivery or reward
      else
        reward = p.mistake
      end
      to(state, 1, reward)
    end,
  }
end
