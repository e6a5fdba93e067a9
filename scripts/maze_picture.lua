-- Draws the README's picture: the best way through a slippery maze. Usage: maze_picture.lua [FILE]
local bellman = require "bellman"

local maze = bellman.load("gridworld", {
  map = [[
    S . . # . . . . . . . .
    . # . # . # # # # . # .
    . # . . . - . . # . # .
    . # # # # . # . . . - .
    . . . . . . # . - . . G
  ]],
})
local path = arg[1] or "maze.png"
bellman.plot.policy(maze:solve(), path, { title = "The best move in each cell of a slippery maze" })
print("Wrote " .. path)
