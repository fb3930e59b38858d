-- 1 if the name or the value of KEYS[1] has the text ARGV[1], else 0.
local READ = {
  string = { 'GET', KEYS[1] },
  hash = { 'HGETALL', KEYS[1] },
  list = { 'LRANGE', KEYS[1], 0, -1 },
  set = { 'SMEMBERS', KEYS[1] },
  zset = { 'ZRANGE', KEYS[1], 0, -1 },
  stream = { 'XRANGE', KEYS[1], '-', '+' },
}
local read = READ[redis.call('TYPE', KEYS[1]).ok]
return read and cmsgpack.pack(KEYS[1], redis.call(unpack(read))):find(ARGV[1], 1, true) and 1 or 0
