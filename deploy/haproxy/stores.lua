-- Picks a store's server by rendezvous hashing: of those that take work, the one whose address scores highest with
-- the store's name. So every proxy picks the same, and a server that comes or goes moves only the stores that it wins.
--
-- HAProxy 2.6's own consistent hashing goes by a server's slot, and each proxy fills its slots in the order of its
-- DNS answers.

local slots = {}

core.register_init(function()
    slots = core.backends.stores.servers
end)

-- The status starts with UP also while checks have begun to fail. That of a draining server is NOLB.
local function takes_work(server)
    return server:get_stats().status:find("^UP")
end

core.register_fetches("store_server", function(txn)
    local store = txn.sf:req_fhdr("mlupool-store")
    local winner, highest = "", math.mininteger
    for name, server in pairs(slots) do
        local address = server:get_addr()
        if address ~= "<unknown>" then
            local score = txn.c:xxh64(address .. " " .. store)
            if score >= highest and takes_work(server) then
                winner, highest = name, score
            end
        end
    end
    return winner
end)
