-- Groups, which exist while they have articles.
local keys = require('keys')
local records = require('records')

local kind = records.kind(keys.group, function(group, put)
  put(keys.groups, '', group.article_count, true)
end)

local groups = {}

-- Misses unless Redis knows each of these groups. It comes before `count`.
function groups.need(names)
  kind:need(names)
end

-- Adds `step` to each group's number of articles.
function groups.count(names, step)
  for _, name in ipairs(names) do
    local group = kind:get(name) or { article_count = 0 }
    group.article_count = group.article_count + step
    kind:put(name, group.article_count > 0 and group or nil)
  end
end

return groups
