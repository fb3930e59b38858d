-- luacheck: globals keys

-- A numeric ID as it stands in keys and lists.
function keys.number(id)
  return string.format('%016d', id)
end

-- Two IDs as one. The length keeps ('ab', 'c') apart from ('a', 'bc').
function keys.pair(first, second)
  return #first .. ':' .. first .. second
end

-- A key, or a family's prefix, without its partition.
function keys.name(key)
  return key:sub(#keys.partition + 1)
end

-- The name of the family that a key, or a prefix, is of.
function keys.family(key)
  return key:match('[^:]*', #keys.partition + 1)
end

return keys
