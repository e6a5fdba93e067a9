---@meta bellman.terminal

---The native half of the interpreter. A stock Lua does not have it.
local terminal = {}

---Makes the next Ctrl-C raise the error "interrupted!". One more after that ends the process.
function terminal.catch_interrupt() end

---Makes a write to a closed pipe fail, where it would otherwise end the process.
function terminal.survive_closed_pipe() end

---@return boolean # whether standard input is a terminal
function terminal.is_interactive() end

---Reads a line with editing and history.
---@param prompt string
---@return string? line with its newline; nil at the end of input
function terminal.read_line(prompt) end

return terminal
