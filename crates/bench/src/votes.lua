-- The bytes of all sets of marks whose keys start with ARGV[1], and the number of marks in them.
local bytes, marks = 0, 0
for _, key in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do
  bytes = bytes + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)
  marks = marks + redis.call('HLEN', key) - 1
end
return { bytes, marks }
