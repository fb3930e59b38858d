-- luacheck: globals keys

-- A key, or a family's prefix, without its partition.
function keys.name(key)
  return key:sub(#keys.partition + 1)
end

-- The key of a family that has one for each generation, or with `part` several.
function keys.of_generation(prefix, generation, part)
  return string.format('%s%d:%s', prefix, generation, part or '')
end

return keys
