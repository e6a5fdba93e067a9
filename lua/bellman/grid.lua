-- Evenly spaced points that stand for a continuous quantity.
local check = require "bellman.check"
local expect = require "bellman.expect"

---A list of increasing points, which serves as `states` or `actions`.
---@class bellman.Grid
---@field [integer] number
---@field nearest fun(self: bellman.Grid, x: number): number the closest point; a tie goes up
---@field split fun(self: bellman.Grid, x: number): bellman.Distribution two neighbours whose mean is x

local MOST_POINTS = 10000000
local type = type

-- Dividing last makes the fourth point of grid(0, 1, 11) the same double as the literal 0.3.
local function spaced_points(low, high, n)
  local points = {}
  for i = 1, n do
    local x = i == 1 and low or i == n and high or (low * (n - i + 0.0) + high * (i - 1.0)) / (n - 1)
    if i > 1 and (x <= points[i - 1] or x > high or x ~= x) then
      check.fail("grid: doubles cannot hold %d evenly spaced points from %.17g to %.17g", n, low, high)
    end
    points[i] = x + 0.0
  end
  return points
end

-- The grid's methods. grid:f(x) and grid.f(x) mean the same, so that either can be passed on as a function.
local function methods_of(points)
  local n = #points
  local low, high = points[1], points[n]

  -- The neighbours of x, and how far along from the first to the second it lies, from 0 to 1.
  local function locate(x, second)
    if x == points then x = second end
    if type(x) ~= "number" or x ~= x then expect.refuse(x, "grid: x", "a number") end
    if x <= low then return low, low, 0 end
    if x >= high then return high, high, 0 end
    local i = (x - low) / (high - low) * (n - 1) // 1 + 1 | 0
    if i >= n then i = n - 1 end
    local below, above = points[i], points[i + 1]
    while x < below do i, below, above = i - 1, points[i - 1], below end
    while x > above do i, below, above = i + 1, above, points[i + 2] end
    return below, above, (x - below) / (above - below)
  end

  local methods = {}
  function methods.nearest(first, second)
    local below, above, share = locate(first, second)
    return share < 0.5 and below or above
  end
  function methods.split(first, second)
    local below, above, share = locate(first, second)
    if share == 0 or share == 1 then return { { share == 0 and below or above, 1 } } end
    return { { below, 1 - share }, { above, share } }
  end
  return methods
end

---Gives n evenly spaced points from `low` to `high`, both included.
---@param low number
---@param high number
---@param n integer
---@return bellman.Grid
return function(low, high, n)
  expect.number(low, "grid: low")
  if expect.number(high, "grid: high") <= low then
    expect.refuse(high, "grid: high", ("above low (%s)"):format(low))
  end
  local points = spaced_points(low, high, expect.whole(n, "grid: the number of points", 2, MOST_POINTS))
  return setmetatable(points, { __index = methods_of(points) })
end
