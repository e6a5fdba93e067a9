--- What decides a sweep's table, in the form by which a checkpoint knows its own sweep.
local core = require "bellman.core"
local family = require "bellman.family"
local literal = require "bellman.literal"
local results = require "bellman.result"

local identity = {}

--- A hash of what a row is read from: all that a solver sees, the measures, the start and the actions' names.
---@param model bellman.Model
---@return integer
function identity.of_model(model)
  local states, actions = core.model_sets(model)
  local parts = { core.fingerprint(model), model.objective, core.quote(states[1]) }
  for _, name in ipairs(model.measures) do
    parts[#parts + 1] = name .. core.fingerprint(model:with { weights = { [name] = 1 } })
  end
  for i = 1, core.start_count(model) do
    local position, probability = core.start_at(model, i)
    parts[#parts + 1] = ("jn"):pack(assert(position), probability)
  end
  for _, action in pairs(actions or {}) do parts[#parts + 1] = core.name(action) end
  return core.hash(table.concat(parts, "\n"))
end

--- Plain data that stands for a model, a result, values or a policy.
---@param x any
---@return any content nil for anything else
local function content_of(x)
  if core.is_model(x) then return identity.of_model(x) end
  if results.is(x) then return x.toss or { x.values, x.policy } end
  if not core.view_kind(x) then return nil end
  local entries = {}
  for i = 1, #x do entries[i] = literal.write({ core.view_entry(x, i) }, content_of) end
  return core.hash(table.concat(entries))
end

--- The content of a Lua file stands for it, so that a checkpoint notices an edit.
---@param source any
---@return any
local function code_of(source)
  return type(source) == "string" and source:lower():find "%.lua$" and core.file_hash(source) or source
end

---@param plan bellman.SweepPlan
---@return integer
function identity.of_plan(plan)
  local decisive = family.merged(plan, { model = code_of(plan.model), columns = code_of(plan.columns) })
  return core.hash(literal.write(decisive, content_of))
end

return identity
