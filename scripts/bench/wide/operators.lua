local rows = {}

local function with_values(given)
  local model = given.model()
  return model, model:values(math.sin)
end

function rows.backup(given)
  local model, values = with_values(given)
  return { work = function() return model:backup(values) end }
end

function rows.greedy(given)
  local model, values = with_values(given)
  return { work = function() return model:greedy(values) end }
end

return rows
