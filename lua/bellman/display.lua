--- Values, policies and results as text.
local core = require "bellman.core"
local digits = require "bellman.digits"
local results = require "bellman.result"

local counted = digits.counted

local display = {}

--- A longer table shows only so many rows from each end.
local MOST_ROWS, ROWS_AN_END = 40, 10
local MOST_INLINE, MOST_OUTCOMES = 8, 3

--- A state or an action as a cell. Control characters are escaped, so that a name stays one line.
---@param x any
---@return string
local function name(x)
  if x == nil then return "-" end
  if getmetatable(x) == core.view_metatables.mix then return display.mix(x) end
  local text = core.name(x)
  return text:find("%c") and core.quote(x) or text
end

---@param text string
---@return integer
local function width(text)
  return utf8.len(text) or #text
end

--- Lays out rows of cells. A row that is a string stands as it is.
---@param rows (string[]|string)[] the first has the headings
---@param numeric table<string, boolean> the headings of the columns that align to the right
---@return string
local function lay_out(rows, numeric)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for i, cell in ipairs(type(row) == "table" and row or {}) do
      widths[i] = math.max(widths[i] or 0, width(cell))
    end
  end
  for r, row in ipairs(rows) do
    local cells = {}
    for i, cell in ipairs(type(row) == "table" and row or {}) do
      local padding = (" "):rep(widths[i] - width(cell))
      cells[i] = numeric[rows[1][i]] and padding .. cell or i < #row and cell .. padding or cell
    end
    lines[r] = type(row) == "table" and table.concat(cells, "  ") or row
  end
  return table.concat(lines, "\n")
end

display.name, display.lay_out = name, lay_out

local NUMERIC = { value = true, gain = true, low = true, high = true, reward = true, q = true }

--- Which of so many rows a table shows: all, or none of its middle if it is long.
---@param count integer
---@return integer[]
function display.shown_rows(count)
  local shown = {}
  for i = 1, count > MOST_ROWS and 2 * ROWS_AN_END or count do
    shown[i] = count > MOST_ROWS and i > ROWS_AN_END and count - 2 * ROWS_AN_END + i or i
  end
  return shown
end

---@param count integer
---@param headings string[]
---@param row fun(i: integer): string[]
---@return string
local function abridged(count, headings, row)
  ---@type (string[]|string)[]
  local rows = { headings }
  for _, i in ipairs(display.shown_rows(count)) do rows[#rows + 1] = row(i) end
  if count > MOST_ROWS then
    table.insert(rows, ROWS_AN_END + 2, ("... %d more ..."):format(count - 2 * ROWS_AN_END))
  end
  return lay_out(rows, NUMERIC)
end

--- A table with a row for each entry of a view.
---@param view any
---@param headings string[]
---@param cells fun(key: any, entry: any): string[]
---@return string
local function tabulate(view, headings, cells)
  return abridged(#view, headings, function(i) return cells(core.view_entry(view, i)) end)
end

--- The first few of a list's items, on one line.
---@param count integer
---@param item fun(i: integer): string
---@param most integer
---@return string
local function inline(count, item, most)
  local items = {}
  for i = 1, math.min(count, most) do items[i] = item(i) end
  if count > most then items[#items + 1] = ("and %d more"):format(count - most) end
  return table.concat(items, ", ")
end

--- The best few of the places 1 to `count`, by falling score and then in order.
---@param count integer
---@param score fun(i: integer): number
---@param most integer
---@return integer[]
local function ranking(count, score, most)
  local order, scores = {}, {}
  for i = 1, count do
    local own, place = score(i), #order + 1
    while place > 1 and own > scores[place - 1] do place = place - 1 end
    if place <= most then
      table.insert(order, place, i)
      table.insert(scores, place, own)
      order[most + 1], scores[most + 1] = nil, nil
    end
  end
  return order
end

--- A sure action stands alone, and a long mix shows its likeliest.
---@param mix bellman.Mix
---@return string
function display.mix(mix)
  if #mix == 1 then return name(mix[1][1]) end
  local long = #mix > MOST_INLINE
  local order = ranking(#mix, function(i) return long and mix[i][2] or 0 end, MOST_INLINE)
  return inline(#mix, function(i)
    local entry = mix[order[i]]
    return ("%s %.4g"):format(name(entry[1]), entry[2])
  end, long and MOST_OUTCOMES or MOST_INLINE)
end

---@param values bellman.Values
---@return string
function display.values(values)
  return tabulate(values, { "state", "value" }, function(s, v) return { name(s), digits.plain(v) } end)
end

---@param policy bellman.Policy
---@return string
function display.policy(policy)
  return tabulate(policy, { "state", "action" }, function(s, a) return { name(s), name(a) } end)
end

---@param q bellman.Q
---@return string
function display.q(q)
  if core.view_kind(q) == "q row" then
    return tabulate(q, { "action", "q" }, function(a, x) return { name(a), digits.plain(x) } end)
  end
  return tabulate(q, { "state", "action: q" }, function(s, row)
    local function item(i)
      local a, x = core.view_entry(row, i)
      return ("%s: %s"):format(name(a), digits.plain(x))
    end
    return { name(s), #row > 0 and inline(#row, item, MOST_INLINE) or "-" }
  end)
end

local STOPS = {
  sweeps = "after the sweeps that were asked for",
  change = "when no value changed by more than `change`",
  max_iterations = "at max_iterations",
  time_limit = "at time_limit",
}

--- What a result does in a state, or nil if it has no actions.
---@param result bellman.Result
---@param state any
---@return string?
function display.action(result, state)
  if not result.toss then return result.policy and name(result.policy[state]) or nil end
  local heads, tails = name(result.toss[1].policy[state]), name(result.toss[2].policy[state])
  return heads == tails and heads or ("%s on heads, %s on tails"):format(heads, tails)
end

--- The lines under a result's table.
---@param result bellman.Result
---@param limits_shown boolean? whether the table has the columns low and high
---@return string[]
local function notes(result, limits_shown)
  local lines, value, bound = {}, result.value, result.error_bound
  if value then
    lines[1] = ("%s from the start: %s"):format(result.criterion and "Gain" or "Value",
      digits.within(value, value - bound, value + bound))
  end
  local spent, off = result.spent, result.spent_bound
  if result.constraint and spent then
    lines[2] = ("Expected %s: %s of at most %s, at a price of %.6g"):format(name(result.constraint.measure),
      digits.within(spent, spent - off, spent + off), digits.plain(result.constraint.at_most), result.price)
  end
  if result.toss then
    lines[#lines + 1] = ("Toss once at the start, and keep to it: heads has probability %.6g, and tails %.6g")
      :format(result.toss[1].probability, result.toss[2].probability)
  end
  local work = result.horizon and counted(result.horizon, "step") .. " left"
    or counted(result.iterations, "iteration")
  local loss = (result.toss or result.policy) and result.policy_loss
  lines[#lines + 1] = ("Error at most %s%s (%s, %s)"):format(digits.at_most(bound),
    loss and "; the policy loses at most " .. digits.at_most(loss) or "", result.method, work)
  if not result.converged then
    lines[#lines + 1] = ("Not converged: stopped %s.%s"):format(STOPS[result.status],
      limits_shown and " The true values lie from low to high." or "")
  end
  local run = result._run or {}
  local pays = result.model.has_rewards or run.final_values or run.seasons or run.measure or run.stops
  if not (pays or result.toss) then
    lines[#lines + 1] = "Every reward is 0. To pay for reaching a terminal state, give it a terminal_value."
  end
  return lines
end

--- The other actions of a state that a solve's bound cannot rule out, if there are any.
---@param result bellman.Result
---@param state any
---@return string?
local function ties(result, state)
  local chosen, others = result.policy[state], {}
  if chosen == nil or getmetatable(chosen) == core.view_metatables.mix then return nil end
  local best, own = result:best_actions(state), name(chosen)
  local count = #best
  for _, action in ipairs(best) do
    if action == chosen or type(action) == "table" and type(chosen) == "table" and name(action) == own then
      count = count - 1
    elseif #others < MOST_OUTCOMES then
      others[#others + 1] = name(action)
    end
  end
  return count > 0 and "or " .. inline(count, function(i) return others[i] end, MOST_OUTCOMES) or nil
end

---@param result bellman.Result
---@param state any
---@param value number
---@return string[]
function display.result_cells(result, state, value)
  local low, high = result:bounds(state)
  local cells = { name(state), display.action(result, state) }
  cells[#cells + 1] = digits.within(value, low, high)
  if not result.converged then table.move({ digits.interval(low, high) }, 1, 2, #cells + 1, cells) end
  return cells
end

--- A result whose states are counted, and their cells made, by the caller. A further cell tells of ties.
---@param result bellman.Result
---@param count integer
---@param row fun(i: integer): string[]
---@return string
function display.result_of_rows(result, count, row)
  local value_name = result.criterion and "gain" or "value"
  local acts = result.toss or result.policy
  local headings = acts and { "state", "action", value_name } or { "state", value_name }
  if not result.converged then table.move({ "low", "high" }, 1, 2, #headings + 1, headings) end
  local text = abridged(count, headings, function(i)
    local cells = row(i)
    headings[#cells] = headings[#cells] or "tie"
    return cells
  end)
  return text .. "\n" .. table.concat(notes(result, true), "\n")
end

---@param result bellman.Result
---@return string
function display.result(result)
  return display.result_of_rows(result, #result.values, function(i)
    local state, value = core.view_entry(result.values, i)
    local cells = display.result_cells(result, state, value)
    local may_tie = not result.toss and result.policy and result.converged and result.policy_loss
    cells[#cells + 1] = may_tie and ties(result, state) or nil
    return cells
  end)
end

---@param model bellman.Model
---@param state any
---@param action any
---@return string
local function likeliest_outcomes(model, state, action)
  local states = core.model_sets(model)
  local moves, count = core.likeliest_moves(model, state, action, MOST_OUTCOMES)
  return inline(count, function(i)
    return ("%s (%.3g)"):format(name(states[moves[i].position]), moves[i].probability)
  end, MOST_OUTCOMES)
end

--- The actions of a state, best first, with a star on those that the bound cannot rule out.
---@param result bellman.Result
---@param state any
---@return string
local function action_table(result, state)
  local model, actions = result.model, require("bellman.outlook").action_bounds(result, state)
  local sign = model.objective == "min" and -1 or 1
  local function middle(entry) return entry.low / 2 + entry.high / 2 end
  ---@type (string[]|string)[]
  local rows = { { " ", "action", "reward", "q", "leads to" } }
  for _, i in ipairs(ranking(#actions, function(i) return sign * middle(actions[i]) end, MOST_ROWS)) do
    local entry = actions[i]
    rows[#rows + 1] = {
      entry.best and "*" or " ", name(entry.action), digits.plain(entry.reward),
      digits.within(middle(entry), entry.low, entry.high), likeliest_outcomes(model, state, entry.action),
    }
  end
  if #actions > MOST_ROWS then rows[#rows + 1] = ("... %d more ..."):format(#actions - MOST_ROWS) end
  return lay_out(rows, NUMERIC)
end

---@param result bellman.Result
---@param state any
---@return string
function display.explanation(result, state)
  local value = digits.within(result.values[state], result:bounds(state))
  local stop = results.stop_at(result, state)
  if stop then return ("State %s is %s, and has the value %s"):format(name(state), stop, value) end
  if result.model:is_terminal(state) then
    return ("State %s is terminal, and has the value %s"):format(name(state), value)
  end
  local action = display.action(result, state)
  return ("State %s has the %s %s%s\n%s"):format(name(state), result.criterion and "gain" or "value", value,
    action and "; the policy takes " .. action or "", action_table(result, state))
end

---@param estimate bellman.Estimate
---@return string
function display.estimate(estimate)
  local mean, spread = estimate.mean, estimate.standard_error
  local low, high = digits.interval(estimate.low, estimate.high)
  local shown = spread < math.huge and digits.within(mean, mean - spread / 20, mean + spread / 20)
  local cut = (" (%d cut off %s)"):format(estimate.truncated,
    estimate.steps and "after " .. counted(estimate.steps, "step") or "in the far future")
  return ("Mean return %s, standard error %.2g, over %s%s\n"):format(shown or digits.plain(mean), spread,
    counted(estimate.episodes, "episode"), estimate.truncated > 0 and cut or "")
    .. ("With %.10g%% confidence the value is from %s to %s"):format(100 * estimate.confidence, low, high)
end

display.notes, display.MOST_ROWS = notes, MOST_ROWS

return display
