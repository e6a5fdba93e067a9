--- Gives models and results their methods. The modules that do the work import model.lua and result.lua,
--- and so the methods stand here, above them all.
require "bellman.model" -- which has `with` and `notes`
require "bellman.methods.model"
require "bellman.methods.result"
