--- Pictures as SVG or PNG files. docs/pictures.md describes them.
local check = require "bellman.check"
local core = require "bellman.core"
local expect = require "bellman.expect"
local figure = require "bellman.plot.figure"
local replace = require "bellman.replace"

---@class bellman.PlotOptions: bellman.LayoutOptions
---@field title string?
---@field x_label string?
---@field y_label string?
---@field width integer? in pixels
---@field height integer?
---@field log_x boolean?
---@field log_y boolean?
---@field bins integer?

--- Writes the picture to `path`. With no path, it gives the text of an SVG instead.
---@alias bellman.Plotter fun(subject: any, path: string?, options: table?): string?

---@param options table
local function check_options(options)
  for _, name in ipairs { "width", "height" } do
    options[name] = options[name] and expect.whole(options[name], name, 200, 8000)
  end
  for _, name in ipairs { "log_x", "log_y" } do
    if options[name] and options[name] ~= true then expect.refuse(options[name], name, "true or false") end
  end
end

---@param known string[] the names of the options
---@param draw fun(subject: any, options: table, format: "svg"|"png"): string
---@return bellman.Plotter
local function plotter(known, draw)
  return function(subject, path, given)
    local format = path == nil and "svg" or replace.ending(path, "a plot", "svg", "png")
    local options = {}
    check.fields(given or options, known, "option")
    for name, value in pairs(given or {}) do options[name] = value end
    check_options(options)
    local image = draw(subject, options, format)
    if path == nil then return image end
    core.replace_file(path, function(put) put(image) end)
  end
end

--- A picture that a function of one of the modules beside this one draws for gnuplot.
---@param module string
---@param name string
---@param ... string its own options
---@return bellman.Plotter
local function chart(module, name, ...)
  return plotter({ "title", "x_label", "y_label", "width", "height", ... }, function(subject, options, format)
    local picture = figure.new(options)
    require("bellman.plot." .. module)[name](subject, picture)
    return picture:render(format)
  end)
end

return {
  values = chart("states", "values", "x", "y", "where", "log_y"),
  policy = chart("states", "policy", "x", "y", "where"),
  graph = plotter({ "around", "states" }, function(...) return require "bellman.plot.graph"(...) end),
  sweep = chart("sweep", "draw", "x", "y", "by", "log_x", "log_y"),
  returns = chart("returns", "draw", "bins"),
  curves = chart("curves", "plain", "log_x", "log_y"),
  convergence = chart("convergence", "draw", "log_x", "log_y"),
}
