-- The top of every script. The modules that it needs fill this table before it runs.
-- luacheck: ignore modules require
local modules = {}

local function require(name)
  return modules[name]
end
