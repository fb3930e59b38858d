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

-- The name of the family with this prefix.
function keys.family(prefix)
  return keys.name(prefix):sub(1, -2)
end

return keys
