-- Gauss-Jordan for the oracles, on rows that end in their right side. It uses the rows up.
return function(rows)
  local n, x = #rows, {}
  for k = 1, n do
    for i = k + 1, n do
      if math.abs(rows[i][k]) > math.abs(rows[k][k]) then rows[i], rows[k] = rows[k], rows[i] end
    end
    for i = 1, n do
      local factor = i == k and 0 or rows[i][k] / rows[k][k]
      for j = k, n + 1 do rows[i][j] = rows[i][j] - factor * rows[k][j] end
    end
  end
  for i = 1, n do x[i] = rows[i][n + 1] / rows[i][i] end
  return x
end
