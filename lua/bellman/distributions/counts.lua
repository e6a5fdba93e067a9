-- Distributions of counts. Each is walked outwards from its mode by the ratio of neighbouring terms and
-- then scaled to sum to 1, so that no factorial overflows and no e^-mean underflows.
local check = require "bellman.check"
local expect = require "bellman.expect"

local counts = {}

---Where a distribution ends. What lies beyond an end is added to it. A bare number is `max`.
---@class bellman.Cut
---@field min? integer the smallest value
---@field max? integer the largest value
---@field tail? number the most probability that may be moved at an end that `min` or `max` does not fix

---@class bellman.CountLaw
---@field name string
---@field mode integer a most likely value
---@field last? integer the largest possible value, if there is one
---@field ratio fun(k: integer): number P(k + 1) / P(k)
---@field hazard? number P(k) / P(k or more), where that is the same for every k

local DEFAULT_TAIL = 1e-12
local SMALLEST_WEIGHT = 1e-300 -- relative to the mode's; doubles lose digits soon after
local NEGLIGIBLE = 1e-22 -- MOST_STEPS terms of this relative size together change no sum
local MOST_STEPS = 2000000

-- Each end of the cut, as the direction towards it, its value, and the probability that may be moved there.
local function read_cut(law, cut)
  if type(cut) ~= "table" then
    cut = { max = cut }
  end
  check.fields(cut, { "min", "max", "tail" }, "option")
  local min = cut.min ~= nil and expect.whole(cut.min, law.name .. ": min", 0)
  local max = cut.max ~= nil and expect.whole(cut.max, law.name .. ": max", min or 0)
  local tail = cut.tail ~= nil and expect.number(cut.tail, law.name .. ": tail", 0, 0.25)
  local upper_tail = tail or law.last and 0 or DEFAULT_TAIL
  return { step = -1, value = min or 0, tail = not min and tail or 0 },
    { step = 1, value = max or math.maxinteger, tail = not max and upper_tail or 0 }
end

-- Adds the weight of each value on one side of the mode to `weights`, at the nearest value inside the cut.
local function walk(law, side, weights, clamp)
  local k, weight, step = law.mode, 1.0, side.step
  local edge = step > 0 and law.last or step < 0 and 0
  local floor = math.max(side.tail * NEGLIGIBLE, SMALLEST_WEIGHT)
  for _ = 1, MOST_STEPS do
    if k == edge then return end
    weight = step > 0 and weight * law.ratio(k) or weight / law.ratio(k - 1)
    k = k + step
    local at, beyond = clamp(k), (k - side.value) * step > 0
    if weight < floor or beyond and weight < weights[at] * NEGLIGIBLE then return end
    if beyond and step > 0 and law.hazard then
      weights[at] = weights[at] + weight / law.hazard
      return
    end
    weights[at] = (weights[at] or 0) + weight
  end
  check.fail("%s: this distribution spreads over more than %d values; count in larger units",
    law.name, MOST_STEPS)
end

-- The last value with a weight, going from `from` by `step`, and the sum of the weights after `from`.
local function extent(weights, from, step)
  local sum = 0
  while weights[from + step] do
    from = from + step
    sum = sum + weights[from]
  end
  return from, sum
end

-- Moves the outermost weights inwards, at most `allowance` in all, and returns the new end.
local function lump(weights, from, towards, allowance)
  local step = towards > from and 1 or -1
  while from ~= towards and weights[from] <= allowance do
    weights[from + step] = weights[from + step] + weights[from]
    from = from + step
  end
  return from
end

---@param law bellman.CountLaw
---@return bellman.Distribution
local function tabulate(law, cut)
  local lower, upper = read_cut(law, cut)
  local function clamp(k) return math.min(math.max(k, lower.value), upper.value) end
  local centre = clamp(law.mode)
  local weights = { [centre] = 1.0 }
  walk(law, lower, weights, clamp)
  walk(law, upper, weights, clamp)
  local first, below = extent(weights, centre, -1)
  local last, above = extent(weights, centre, 1)
  local total = below + above + weights[centre]
  first = lump(weights, first, last, lower.tail * total)
  last = lump(weights, last, first, upper.tail * total)
  local distribution = {}
  for k = first, last do
    distribution[#distribution + 1] = { k, weights[k] / total }
  end
  return distribution
end

local LARGEST_MODE = 2 ^ 53

local function whole_mode(x)
  return math.floor(math.min(math.max(x, 0), LARGEST_MODE))
end

-- The law of the failures before the r-th success.
local function failures(name, r, p)
  if expect.probability(p, name .. ": p") == 0 then
    check.fail("%s: p must be above 0, or the trials never end", name)
  end
  return {
    name = name,
    mode = whole_mode((r - 1) * (1 - p) / p),
    hazard = r == 1 and p or nil,
    ratio = function(k) return (k + r) / (k + 1) * (1 - p) end,
  }
end

---The number of events in a period that has `mean` of them on average.
---@param mean number
---@param cut? bellman.Cut|integer
---@return bellman.Distribution
function counts.poisson(mean, cut)
  expect.number(mean, "poisson: mean", 0)
  local function ratio(k) return mean / (k + 1) end
  return tabulate({ name = "poisson", mode = whole_mode(mean), ratio = ratio }, cut)
end

---The number of successes in n trials, each a success with probability p.
---@param n integer
---@param p number
---@param cut? bellman.Cut|integer
---@return bellman.Distribution
function counts.binomial(n, p, cut)
  n = expect.whole(n, "binomial: n", 0)
  local odds = expect.probability(p, "binomial: p") / (1 - p)
  local function ratio(k) return (n - k) / (k + 1) * odds end
  local mode = math.min(whole_mode((n + 1) * p), n)
  return tabulate({ name = "binomial", mode = mode, last = n, ratio = ratio }, cut)
end

---The number of failures (0, 1, ...) before the first success.
---@param p number the probability of a success
---@param cut? bellman.Cut|integer
---@return bellman.Distribution
function counts.geometric(p, cut)
  return tabulate(failures("geometric", 1, p), cut)
end

---The number of failures before the r-th success. The mean is r (1 - p) / p, and r need not be whole.
---@param r number
---@param p number the probability of a success
---@param cut? bellman.Cut|integer
---@return bellman.Distribution
function counts.negative_binomial(r, p, cut)
  return tabulate(failures("negative_binomial", expect.number(r, "negative_binomial: r", 0), p), cut)
end

return counts
