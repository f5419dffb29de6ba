-- Takes up a renewed certificate without a restart, and tells Prometheus when the one in use expires.

local PATH = os.getenv("MLUPOOL_PEM")
local LOOPBACK = {["0.0.0.0"] = "127.0.0.1", ["*"] = "127.0.0.1", ["::"] = "::1"}
local HOST = LOOPBACK[os.getenv("MLUPOOL_HOST")] or os.getenv("MLUPOOL_HOST")
local POLL_SECONDS = 1

-- HAProxy waits for these reads, so the files belong on a local disk.
local function read(path)
    local file = io.open(path, "rb")
    if not file then
        return ""
    end
    local text = file:read("a")
    file:close()
    return text or ""
end

local function contents()
    return read(PATH) .. "\n" .. read(PATH .. ".key")
end

local in_use = contents()
local is_stale = false

local function shakes_hands()
    local socket = core.tcp()
    socket:settimeout(5)
    local connected = socket:connect_ssl(HOST, 50051)
    socket:close()
    return connected
end

local function apply(pem)
    local done, reason = pcall(CertCache.set, {filename = PATH, crt = pem})
    -- CertCache.set takes a key that is not the certificate's, and every handshake then fails.
    if done and not shakes_hands() then
        CertCache.set({filename = PATH, crt = in_use})
        done, reason = false, "no handshake works with the new one; is the key its own?"
    end
    is_stale = not done
    if done then
        in_use = pem
        core.Info("the certificate was reloaded")
    else
        core.Warning("the certificate stays as it was: " .. tostring(reason))
    end
end

-- Files must stay the same for a whole poll, as they may be half written. They wait while the proxy is too busy
-- to answer itself, or they would get the blame.
core.register_task(function()
    local tried, seen = in_use, in_use
    while true do
        core.sleep(POLL_SECONDS)
        local before = seen
        seen = contents()
        if seen == before and seen ~= tried and shakes_hands() then
            tried = seen
            apply(seen)
        end
    end
end)

-- Lua's own os.time would take the date for local time.
local function utc_seconds(digits)
    local year, month, day, hour, minute, second = digits:match("(....)(..)(..)(..)(..)(..)")
    -- In a year that starts in March, the leap day comes last.
    local months = tonumber(year) * 12 + tonumber(month) - 3
    local years = months // 12
    local days = years * 365 + years // 4 - years // 100 + years // 400 + (months % 12 * 153 + 2) // 5
    return (((days + tonumber(day) - 719469) * 24 + tonumber(hour)) * 60 + tonumber(minute)) * 60 + tonumber(second)
end

-- A certificate's validity is its first two times in a row. One with a year of two digits is before 2050.
local function expiry(der)
    local digits = der:match("[\x17\x18][\x0d\x0f]%d+Z[\x17\x18][\x0d\x0f](%d+)Z")
    return utc_seconds(#digits == 12 and (digits < "50" and "20" or "19") .. digits or digits)
end

-- The series have the names that a server gives its own, so the same alerts cover them.
core.register_service("certificate", "http", function(applet)
    local ends = {}
    for text in in_use:gmatch("%-BEGIN CERTIFICATE%-+([^-]+)") do
        table.insert(ends, expiry(applet.c:b64dec((text:gsub("%s", "")))))
    end
    local body = string.format([[
# HELP mlupool_certificate_expiry_timestamp_seconds When its chain expires.
# TYPE mlupool_certificate_expiry_timestamp_seconds gauge
mlupool_certificate_expiry_timestamp_seconds %d
# HELP mlupool_config_stale 1 while the latest reload has failed.
# TYPE mlupool_config_stale gauge
mlupool_config_stale %d
]], math.min(table.unpack(ends)), is_stale and 1 or 0)
    applet:set_status(200)
    applet:add_header("content-type", "text/plain; version=0.0.4")
    applet:add_header("content-length", #body)
    applet:start_response()
    applet:send(body)
end)
