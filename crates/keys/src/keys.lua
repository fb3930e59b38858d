-- luacheck: globals keys

-- A key, or a family's prefix, without its partition.
function keys.name(key)
  return key:sub(#keys.partition + 1)
end

-- The name of the family that a key, or a prefix, is of.
function keys.family(key)
  return key:match('[^:]*', #keys.partition + 1)
end

return keys
