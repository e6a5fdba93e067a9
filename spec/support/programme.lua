-- A budget as a linear programme over how often each action is taken, solved by visiting every vertex.
-- It shares nothing with the engine.
local programme = {}

--- Solves a square system given as rows with the right side last, or gives nil if it is singular.
local function eliminate(rows)
  local n = #rows
  for i = 1, n do
    for j = i + 1, n do
      if math.abs(rows[j][i]) > math.abs(rows[i][i]) then rows[i], rows[j] = rows[j], rows[i] end
    end
    if math.abs(rows[i][i]) < 1e-11 then return nil end
    for j = 1, n do
      local factor = j ~= i and rows[j][i] / rows[i][i] or 0
      for k = i, factor ~= 0 and n + 1 or 0 do rows[j][k] = rows[j][k] - factor * rows[i][k] end
    end
  end
  local x = {}
  for i = 1, n do x[i] = rows[i][n + 1] / rows[i][i] end
  return x
end

local function vertex_worth(basis, right)
  local rows = {}
  for i, side in ipairs(right) do
    rows[i] = { [#right + 1] = side }
    for j, column in ipairs(basis) do rows[i][j] = column[i] or 0 end
  end
  local x, worth = eliminate(rows), 0
  for j, column in ipairs(basis) do
    if not x or x[j] < -1e-10 then return -math.huge end
    worth = worth + x[j] * column.worth
  end
  return worth
end

--- The greatest Σ x[j] columns[j].worth over x ≥ 0 with Σ x[j] columns[j] = right; -∞ if there is no x.
function programme.maximum(columns, right)
  local basis = {}
  local function best_from(first, place)
    if place > #right then return vertex_worth(basis, right) end
    local best = -math.huge
    for j = first, #columns - #right + place do
      basis[place] = columns[j]
      best = math.max(best, best_from(j + 1, place + 1))
    end
    return best
  end
  return best_from(1, 1)
end

--- Up to 4 states, and an end after them. Each action has `state`, `reward`, `cost` and `next`, a
--- probability by state. `leak` goes to the end, and `restart` to state 1. Whole amounts make ties.
function programme.random_actions(seed, leak, restart)
  math.randomseed(seed)
  local size, whole, actions = math.random(2, 4), math.random(2) == 1, {}
  local function amount() return whole and math.random(-1, 3) or 5 * math.random() - 1 end
  for state = 1, size do
    for _ = 1, math.random(2, 3) do
      local next, share = { restart, [size + 1] = leak }, whole and 1 or math.random()
      for _, part in ipairs { share, 1 - share } do
        local to = math.random(size)
        next[to] = (next[to] or 0) + part * (1 - leak - restart)
      end
      actions[#actions + 1] = { state = state, reward = amount(), cost = amount(), next = next }
    end
  end
  return actions, size
end

--- The best value from state 1 within a budget. For the average, the flow into state 1 follows from the
--- others, so its equation says instead that the frequencies sum to 1.
function programme.optimum(actions, size, discount, limit, average)
  local columns, right = { { [size + 1] = 1, worth = 0 } }, { 1, [size + 1] = limit }
  for state = 2, size do right[state] = 0 end
  for _, action in ipairs(actions) do
    local column = { [size + 1] = action.cost, worth = action.reward }
    for state = 1, size do
      column[state] = (state == action.state and 1 or 0) - discount * (action.next[state] or 0)
    end
    if average then column[1] = 1 end
    columns[#columns + 1] = column
  end
  return programme.maximum(columns, right)
end

return programme
