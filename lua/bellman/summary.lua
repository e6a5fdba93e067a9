--- A model in a few lines.
local core = require "bellman.core"

local SHOWN = 6

---@param count integer
---@param noun string
---@return string
local function counted(count, noun)
  local digits = ("%d"):format(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return ("%s %s%s"):format(digits, noun, count == 1 and "" or "s")
end

--- The first few items of a list, and its last.
---@param list any
---@param show fun(item: any): string
---@return string
local function sample(list, show)
  local parts = {}
  for i = 1, #list <= SHOWN and #list or SHOWN // 2 do parts[i] = show(list[i]) end
  if #list > SHOWN then parts[#parts + 1] = "..., " .. show(list[#list]) end
  return table.concat(parts, ", ")
end

---@param model bellman.Model
---@return string
local function start_of(model)
  local starts = model:starts()
  if #starts == 1 then return core.quote(starts[1][1]) end
  return sample(starts, function(start) return ("%s (%.4g)"):format(core.quote(start[1]), start[2]) end)
end

---@param model bellman.Model
---@return string
local function title_of(model)
  local kind = not model.is_process and "Markov decision process"
    or model.has_rewards and "Markov reward process" or "Markov chain"
  local aim = model.objective == "min" and ", with costs to minimise" or ""
  if model.time == "continuous" then
    return ("%s in continuous time, discount rate %s%s"):format(kind, core.name(model.discount_rate), aim)
  end
  return ("%s, discount %s%s"):format(kind, core.name(model.discount), aim)
end

---@param model bellman.Model
---@return string
return function(model)
  local lines = { title_of(model) }
  local function add(heading, text) lines[#lines + 1] = ("  %-22s %s"):format(heading, text) end
  local states, actions = core.model_sets(model)
  add(counted(model.state_count, "state"), sample(states, core.quote))
  if actions then add(counted(#actions, "action"), sample(actions, core.quote)) end
  local sizes = counted(model.row_count, "distinct row")
  if actions then sizes = ("%s, with %s"):format(counted(model.pair_count, "state-action pair"), sizes) end
  add(counted(model.transition_count, "transition"), "in " .. sizes)
  if model.terminal_count > 0 then add("terminal", counted(model.terminal_count, "state")) end
  if model.has_start then add("start", start_of(model)) end
  if #model.measures > 0 then add("measures", table.concat(model.measures, ", ")) end
  if actions and not model.has_rewards then add("rewards", "all 0") end
  for _, note in ipairs(model:notes()) do add("note", note) end
  return table.concat(lines, "\n")
end
