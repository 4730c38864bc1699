-- The whole limiter, so that each operation is atomic. Times are microseconds and are passed in.
-- KEYS[1] is the state: two fields for each agent, `pool` and `wait_order`. KEYS[1 + n] is agent n's hour, scored by
-- time. The last three keys are the hours of checks, listings and refreshes.
-- The rules of the reserve and of who goes next are those of `reserve.rs` and `wait_order.rs` in the domain.

local HOUR = 3600e6
local FIELDS = { 'health', 'barred_until', 'free_at', 'last_used_at', 'lease', 'ever', 'carried', 'carried_until' }

local operation, now = ARGV[1], tonumber(ARGV[2])
local CHECK, ROUTINE = 1, 4
local agents = #KEYS - 4

local function argument(index)
  return tonumber(ARGV[2 + index])
end

local function named_arguments()
  local named = {}
  for index = 3, #ARGV, 2 do named[ARGV[index]] = tonumber(ARGV[index + 1]) end
  return named
end

-- Lua would write a time in exponent form and lose its last digits.
local function digits(number)
  return string.format('%.0f', number)
end

local function decode(id, text)
  local agent, index = { id = id, hour = KEYS[1 + id] }, 0
  for word in string.gmatch(text, '%S+') do
    index = index + 1
    agent[FIELDS[index]] = tonumber(word)
  end
  return agent
end

local function read(id)
  return decode(id, redis.call('HGET', KEYS[1], id))
end

local function read_all()
  local ids, all = {}, {}
  for id = 1, agents do ids[id] = id end
  for id, text in ipairs(redis.call('HMGET', KEYS[1], unpack(ids))) do all[id] = decode(id, text) end
  return all
end

local function write(agent)
  local words = {}
  for index, field in ipairs(FIELDS) do words[index] = digits(agent[field]) end
  redis.call('HSET', KEYS[1], agent.id, table.concat(words, ' '))
end

local function carried(agent)
  return now < agent.carried_until and agent.carried or 0
end

-- The lower bound of the scores that are in the hour.
local function hour_start()
  return '(' .. digits(now - HOUR)
end

local function count(hour)
  return redis.call('ZCOUNT', hour, hour_start(), '+inf')
end

local function add(hour, time, lease)
  redis.call('ZREMRANGEBYSCORE', hour, '-inf', digits(now - HOUR))
  redis.call('ZADD', hour, digits(time), digits(lease))
end

local function used(agent)
  agent.used = agent.used or carried(agent) + count(agent.hour)
  return agent.used
end

local function urgent_hour(class)
  return KEYS[1 + agents + class]
end

local function oldest_at(some_agents)
  local oldest = math.huge
  for _, agent in ipairs(some_agents) do
    local first = redis.call('ZRANGEBYSCORE', agent.hour, hour_start(), '+inf', 'WITHSCORES', 'LIMIT', 0, 1)
    oldest = math.min(oldest, tonumber(first[2]) or math.huge)
    if carried(agent) > 0 then oldest = math.min(oldest, agent.carried_until - HOUR) end
  end
  return oldest < math.huge and oldest or nil
end

local function comes_first(a, b)
  if a.health ~= b.health then return a.health > b.health end
  if a.has_token ~= b.has_token then return a.has_token end
  if a.last_used_at ~= b.last_used_at then return a.last_used_at < b.last_used_at end
  return a.id < b.id
end

local function in_order_of_lending(candidates)
  local fields = {}
  for index, agent in ipairs(candidates) do fields[index] = 'token:' .. agent.id end
  for index, token_until in ipairs(redis.call('HMGET', KEYS[1], unpack(fields))) do
    candidates[index].has_token = now < (tonumber(token_until) or 0)
  end
  table.sort(candidates, comes_first)
  return candidates
end

-- Whether the class must wait although some agent has requests left.
local function is_held_back(ask, all)
  local budget, free, spent = 0, 0, { [ROUTINE] = 0 }
  for _, agent in ipairs(all) do
    spent[ROUTINE] = spent[ROUTINE] + used(agent)
    if agent.barred_until <= now then
      budget, free = budget + ask.per_hour, free + math.max(0, ask.per_hour - used(agent))
    end
  end
  for class = CHECK, ROUTINE - 1 do
    spent[class] = count(urgent_hour(class))
    spent[ROUTINE] = math.max(0, spent[ROUTINE] - spent[class])
  end
  local function portion(share) return math.floor(budget * share + 0.5) end
  local function floor(class) return portion(class == ROUTINE and ask.routine_floor or ask.urgent_floor) end
  local kept = 0
  for class = CHECK, ROUTINE do
    if class ~= ask.class then kept = kept + math.max(0, floor(class) - spent[class]) end
  end
  if spent[ask.class] >= floor(ask.class) then kept = math.max(kept, portion(ask.headroom)) end
  return free > 0 and free <= kept
end

local function hourly_limit(ask, all)
  if ask.class == ROUTINE and ask.only == 0 then
    for _, agent in ipairs(all) do
      if agent.barred_until <= now and used(agent) < ask.routine_per_agent then return ask.routine_per_agent end
    end
  end
  return ask.per_hour
end

-- The first agent that is ready, or else the time at which one will be.
local function choose(ask, all)
  local per_hour, soonest = hourly_limit(ask, all), math.huge
  for _, agent in ipairs(in_order_of_lending(ask.only > 0 and { all[ask.only] } or all)) do
    local ready_at = math.max(agent.free_at, agent.barred_until)
    if ready_at < soonest and used(agent) >= per_hour then
      ready_at = math.max(ready_at, (oldest_at({ agent }) or now) + HOUR)
    end
    if ready_at <= now then return agent end
    soonest = math.min(soonest, ready_at)
  end
  return nil, soonest
end

local function read_wait_order()
  local next_word, order = string.gmatch(redis.call('HGET', KEYS[1], 'wait_order') or '', '%S+'), {}
  for class = CHECK, ROUTINE do
    local waiting_until = tonumber(next_word() or 0)
    order[class] = { waiting_until = waiting_until, passed_over = tonumber(next_word() or 0) }
  end
  return order
end

local function write_wait_order(order)
  local words = {}
  for class, waiter in ipairs(order) do words[class] = digits(waiter.waiting_until) .. ' ' .. waiter.passed_over end
  redis.call('HSET', KEYS[1], 'wait_order', table.concat(words, ' '))
end

local function rank(ask, order, class)
  return order[class].passed_over >= ask.max_passed_over and class - ROUTINE or class
end

local function must_yield(ask, order)
  for class, waiter in ipairs(order) do
    if now < waiter.waiting_until and rank(ask, order, class) < rank(ask, order, ask.class) then return true end
  end
  return false
end

local function grant(ask, agent, order, pool_full_at)
  order[ask.class].waiting_until = 0
  for _, waiter in ipairs(order) do waiter.passed_over = now < waiter.waiting_until and waiter.passed_over + 1 or 0 end
  write_wait_order(order)
  redis.call('HSET', KEYS[1], 'pool', digits(math.max(pool_full_at, now) + ask.pool_gap))
  add(agent.hour, now + ask.lease_length, ask.lease)
  if ask.class ~= ROUTINE then add(urgent_hour(ask.class), now, ask.lease) end
  agent.lease, agent.free_at = ask.lease, now + ask.lease_length + ask.agent_gap
  write(agent)
  return { agent.id, agent.health }
end

local operations = {}

-- Returns {agent, health}, or {0, wait}.
function operations.acquire(pool_full_at)
  local ask, all = named_arguments(), read_all()
  if is_held_back(ask, all) then return { 0, (oldest_at(all) or now) + HOUR - now } end

  local agent, agent_ready_at = choose(ask, all)
  local order = read_wait_order()
  local has_whole_burst = rank(ask, order, ask.class) <= CHECK
  local pool_ready_at = pool_full_at - (has_whole_burst and ask.pool_burst or ask.sparing_burst)
  if not agent then return { 0, math.max(agent_ready_at, pool_ready_at) - now } end
  if pool_ready_at > now or must_yield(ask, order) then
    order[ask.class].waiting_until = now + ask.wait_lasts
    write_wait_order(order)
    return { 0, pool_ready_at > now and pool_ready_at - now or ask.pool_gap }
  end
  return grant(ask, agent, order, pool_full_at)
end

-- The three counts, and the time of the oldest request or 0.
function operations.urgent_use()
  return { count(urgent_hour(1)), count(urgent_hour(2)), count(urgent_hour(3)), oldest_at(read_all()) or 0 }
end

function operations.release()
  local agent, lease, sent, agent_gap = read(argument(1)), argument(2), argument(3) == 1, argument(6)
  agent.barred_until = math.max(agent.barred_until, argument(5))
  if argument(7) >= 0 then redis.call('HSET', KEYS[1], 'token:' .. agent.id, digits(argument(7))) end
  if not sent then
    for class = CHECK, ROUTINE - 1 do redis.call('ZREM', urgent_hour(class), digits(lease)) end
  end
  if agent.lease == lease then
    agent.lease, agent.health, agent.free_at = 0, argument(4), now
    if sent then
      redis.call('ZADD', agent.hour, digits(now), digits(lease))
      agent.free_at, agent.last_used_at, agent.ever = now + agent_gap, now, agent.ever + 1
    else
      redis.call('ZREM', agent.hour, digits(lease))
    end
  end
  write(agent)
  return {}
end

function operations.bar()
  local agent = read(argument(1))
  agent.barred_until, agent.health = argument(2), argument(3)
  write(agent)
  return {}
end

-- Five numbers an agent, in the order that `load` takes them.
function operations.forget()
  redis.call('DEL', unpack(KEYS))
  return {}
end

function operations.meters()
  local numbers = {}
  for _, agent in ipairs(read_all()) do
    for _, number in ipairs({ agent.health, agent.barred_until, agent.last_used_at, used(agent), agent.ever }) do
      numbers[#numbers + 1] = number
    end
  end
  return numbers
end

local function load()
  for id = 1, agents do
    local at = 1 + (id - 1) * 5
    write({
      id = id, health = argument(at + 1), barred_until = argument(at + 2), last_used_at = argument(at + 3),
      carried = argument(at + 4), ever = argument(at + 5), carried_until = now + HOUR, free_at = argument(1), lease = 0,
    })
  end
  redis.call('HSET', KEYS[1], 'pool', 0)
end

local pool_full_at = redis.call('HGET', KEYS[1], 'pool')
if operation == 'load' then
  if not pool_full_at then load() end
  return {}
end
return pool_full_at and operations[operation](tonumber(pool_full_at))
