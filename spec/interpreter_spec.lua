local shell = require "spec.support.shell"

describe("the interpreter", function()
  it("runs a script from standard input", function()
    assert.same({ stdout = "2\n", stderr = "", status = 0 }, shell.run(shell.bellman, "print(1 + 1)"))
  end)
end)
