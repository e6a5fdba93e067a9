-- Builds the bundled gridworld, with the options as its parameters, and solves it.
local bellman = require "bellman"
local harness = require "harness"

local params, output = harness.options(arg)
local options = { tolerance = params.tolerance }
params.tolerance = nil

local model, build, build_cpu = harness.timed(function() return bellman.load("gridworld", params) end)
local result, solve, solve_cpu = harness.timed(function() return model:solve(options) end)

harness.report {
  seconds = build + solve,
  build = build,
  build_cpu = build_cpu,
  solve = solve,
  solve_cpu = solve_cpu,
  peak = harness.peak(),
}
harness.save(output, { result })
