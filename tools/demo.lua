-- What `make demo` shows: three bundled models, each with the command that prints it.
local bellman = require "bellman"

local TOUR = {
  { "mars_rover", "A rover chooses between a small find nearby and a large one further off." },
  { "inventory", "A shop orders stock against random demand. The state is what is on the shelf." },
  { "car_rental", "Jack moves rental cars between two sites overnight." },
}

for _, stop in ipairs(TOUR) do
  local name, story = table.unpack(stop)
  print(("\n%s\n$ %s solve %s\n\n%s"):format(story, arg[-1], name, bellman.load(name):solve()))
end
print(("\nNext: `%s models` lists the rest, and docs/tutorial.md shows how to write your own."):format(arg[-1]))
