-- Models and files of any size. Each is made once, when it is first asked for.
local bellman = require "bellman"
local folder = require "spec.support.folder"
local numpy = require "spec.support.numpy"
local shell = require "spec.support.shell"

local makers = {}

--- Every file holds one model: at each of two actions, a walk to two states with a reward.
local function successors(n, s, a) return (s + a + 1) % n, (7 * s + a + 3) % n end

local function each_pair(n, text)
  local parts = {}
  for pair = 0, 2 * n - 1 do
    parts[pair + 1] = text(pair // 2, pair % 2, successors(n, pair // 2, pair % 2))
  end
  return table.concat(parts)
end

local function grid(n, discount)
  return bellman.load("gridworld", { size = math.floor(math.sqrt(n)), discount = discount })
end

function makers.grid(inputs) return grid(inputs.n, 0.999) end
function makers.maze(inputs) return grid(inputs.n, 1) end
function makers.random(inputs) return bellman.load("garnet", { states = inputs.n, discount = 0.95 }) end
function makers.queue(inputs) return bellman.load("queue", { capacity = inputs.n }) end
function makers.result(inputs) return inputs.grid:solve() end
function makers.walk(inputs) return inputs.maze:induce(inputs.maze:uniform_policy()) end

--- It mixes slowly and has no goal, which calls for multigrid and elimination.
function makers.torus(inputs)
  local side = math.floor(math.sqrt(inputs.n))
  return bellman.mdp {
    discount = 0.99999, states = side * side, actions = 2, start = 1,
    reward = function(s, a) return a * (s % side) / side end,
    measures = { effort = function(_, a) return a - 1 end },
    transition = function(s, a, to)
      local x, y = (s - 1) % side, (s - 1) // side
      to(y * side + (x + 1) % side + 1, 0.24 + a / 100)
      to(y * side + (x - 1) % side + 1, 0.26 - a / 100)
      to((y + 1) % side * side + x + 1, 0.25)
      to((y - 1) % side * side + x + 1, 0.25)
    end,
  }
end

function makers.chain(inputs) return inputs.torus:with { discount = 1 }:induce(function() return 1 end) end

function makers.rows(inputs)
  local rows = {}
  for s = 0, inputs.n - 1 do
    for a = 0, 1 do
      local near, far = successors(inputs.n, s, a)
      rows[#rows + 1] = { "s" .. s, a, "s" .. near, 0.75, s % 5 / 4 }
      rows[#rows + 1] = { "s" .. s, a, "s" .. far, 0.25 }
    end
  end
  return rows
end

function makers.named(inputs) return bellman.mdp { discount = 0.9, transitions = inputs.rows } end

local texts = {}

function texts.json(n)
  return "{" .. each_pair(n, function(s, a, near, far)
    return ('%s"%d": [[0.75, %d, 1.5, false], [0.25, %d, 0, false]]%s'):format(
      a == 0 and ('"%d": {'):format(s) or "", a, near, far, a == 0 and ", " or s < n - 1 and "},\n" or "}")
  end) .. "}"
end

function texts.tra(n)
  return ("%d %d %d\n"):format(n, 2 * n, 4 * n) .. each_pair(n, function(s, a, near, far)
    return ("%d %d %d 0.75\n%d %d %d 0.25\n"):format(s, a, near, s, a, far)
  end)
end

function texts.mdp(n)
  return ("discount: 0.9\nstates: %d\nactions: 2\n"):format(n) .. each_pair(n, function(s, a, near)
    return ("T: %d : %d : %d 1.0\nR: %d : %d : * 1.5\n"):format(a, s, near, a, s)
  end)
end

local function packed(n, format)
  return each_pair(n, function(_, _, near, far) return format:pack(near, far) end)
end

local function steps(count, step)
  local parts = {}
  for i = 0, count do parts[i + 1] = ("<I8"):pack(i * step) end
  return table.concat(parts)
end

function texts.umb(n)
  return folder.tar {
    { "index.json", ([[{"format-version": 1, "format-revision": 0, "transition-system": {"time": "discrete",
      "#players": 1, "#states": %d, "#choices": %d, "#branches": %d, "#choice-actions": 0,
      "#observations": 0, "branch-probability-type": {"type": "double"}}}]]):format(n, 2 * n, 4 * n) },
    { "state-to-choices.bin", steps(n, 2) }, { "choice-to-branches.bin", steps(2 * n, 2) },
    { "branch-to-target.bin", packed(n, "<I8I8") },
    { "branch-to-probability.bin", ("<dd"):pack(0.75, 0.25):rep(2 * n) },
  }
end

function texts.npy(n)
  local side = math.floor(math.sqrt(8 * n))
  return numpy.array("<f8", {}, ("(%d, %d)"):format(side, side)) .. ("<d"):pack(1 / side):rep(side * side)
end

texts["P.bin"] = function(n)
  return (">i4i4i4i4"):pack(1211216, 2 * n, n, 2 * n) .. (">i4"):pack(1):rep(2 * n)
    .. each_pair(n, function(_, _, near) return (">i4"):pack(near) end) .. (">d"):pack(1):rep(2 * n)
end

texts["g.bin"] = function(n) return (">i4i4i4i4"):pack(1211216, n, 2, -1) .. (">dd"):pack(0.5, 1.5):rep(n) end

local function write(inputs, ending, path)
  local plain = ending:match "^(.*)%.gz$"
  if texts[ending] then
    shell.write(path, texts[ending](inputs.n))
  elseif plain then
    shell.run(("gzip -1 -k %s"):format(shell.quote(inputs.file(plain))))
  elseif ending:find "^result" then
    inputs.result:save(path)
  else
    inputs[ending:match "^(%a+)%."]:save(path)
  end
end

--- The fields are the models above, of about n states, and `file(ending)`, which gives a path.
return function(n, directory)
  local inputs, written = { n = n, directory = directory }, {}
  function inputs.file(ending)
    local path = directory .. "/in." .. ending
    if not written[ending] then write(inputs, ending, path) end
    written[ending] = true
    return path
  end
  return setmetatable(inputs, {
    __index = function(_, name)
      inputs[name] = makers[name](inputs)
      return inputs[name]
    end,
  })
end
