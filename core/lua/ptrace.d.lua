---@meta ptrace
-- The ptrace module, for the Lua language server. Times and durations are integer nanoseconds.
-- luacheck: no unused args, ignore 241

---@alias ptrace.Unit "ns"|"time"|"bytes"|"percent"
---@alias ptrace.Key number|string|boolean|ptrace.Stack
---@alias ptrace.Columns (string|ptrace.Column)[]

---An event's context. It dies when the handler returns.
---@class ptrace.Event
---@field name string its type: "sched:sched_switch"
---@field time integer
---@field cpu? integer
---@field pid? integer
---@field tid? integer
---@field comm? string
---@field cgroup? string
---@field period? integer the sample's weight
---@field ip? integer
---@field stack? ptrace.Stack
---@field irq? "hard"|"soft"|false
---@field selected boolean whether it passes --pid, --time and the like
---@field addr? integer
---@field id? integer
---@field stream_id? integer
---@field weight? integer
---@field instruction_latency? integer
---@field data_src? integer
---@field transaction? integer
---@field phys_addr? integer
---@field cgroup_id? integer
---@field data_page_size? integer
---@field code_page_size? integer
---@field user_abi? integer 1 for a 32-bit task, 2 for a 64-bit one
local Event = {}

---Plain tables that outlast the handler.
---@return ptrace.Event event
---@return table<string, any> args
function Event:copy() end

---Its frames, from the leaf. It may be kept, compared and used as a key.
---@class ptrace.Stack
---@field [integer] ptrace.Frame

---@class ptrace.Frame
---@field name string as in a collapsed stack
---@field symbol? string
---@field library? string
---@field address integer
---@field offset? integer from the symbol
---@field kernel boolean
---@field inline boolean
---@field file? string
---@field line? integer

---@class ptrace.Task
---@field tid integer
---@field pid? integer
---@field comm? string
---@field cgroup? string
---@field selected boolean
---@field serial integer tells apart tasks that had the same tid

---@class ptrace.Gap
---@field kind "lost"|"switch"
---@field cpu? integer
---@field start integer
---@field stop integer
---@field lost? integer how many events

---@class ptrace.Description
---@field summary? string one line
---@field help? string
---@field example? string

---@class ptrace.Option
---@field [1]? string its name, in a list of options
---@field name? string
---@field type? "flag"|"string"|"integer"|"number"|"duration"
---@field default? string|number|boolean
---@field help? string
---@field value? string the word for its value in --help
---@field letter? string a short form
---@field choices? string[]
---@field required? boolean
---@field positional? boolean

---@class ptrace.OnSettings
---@field filter? string in the kernel's syntax: "bytes_req > 4096"
---@field optional? boolean the input may lack the event
---@field all? boolean bypass --pid, --time and the like
---@field stack? boolean capture stacks when live
---@field cgroup? boolean capture cgroups when live
---@field system_wide? boolean capture it in every task when live

---@class ptrace.Column
---@field [1]? string its name
---@field [2]? ptrace.Unit|"hex"|"symbol"
---@field name? string
---@field unit? ptrace.Unit|"hex"|"symbol"
---@field label? string
---@field width? integer

---@class ptrace.HistogramSettings
---@field title? string
---@field keys? ptrace.Columns the columns to group by
---@field unit? ptrace.Unit

---@class ptrace.StatsSettings: ptrace.HistogramSettings
---@field sort? string a column, largest first
---@field sums? ptrace.Columns further sums, given after the amount

---@class ptrace.CountsSettings: ptrace.StatsSettings
---@field amount? string the name of the sum's column

---@class ptrace.StacksSettings: ptrace.HistogramSettings
---@field amount? string the name of the sum's column
---@field annotate? boolean mark kernel, JIT and inline frames

---@class ptrace.TableSettings
---@field columns ptrace.Columns
---@field title? string
---@field sort? string a column, largest first
---@field keep? integer keep only this many rows, the largest by `sort`
---@field stream? boolean write each row as it comes
---@field summary? boolean as text, one line for each column

---@class ptrace.CountSettings
---@field [1]? string the event
---@field event? string|string[]
---@field by? string|string[] fields, or comm, pid, cpu, stack and the like
---@field sum? string a field to add up
---@field hist? string a field to make a histogram of
---@field filter? string
---@field interval? string|integer
---@field name? string
---@field title? string
---@field unit? ptrace.Unit
---@field optional? boolean the input may lack the events
---@field each? fun(row: table<string, any>) takes the rows, in place of the report
---@field way? "auto"|"kernel"|"ring"
---@field max_keys? integer

---@class ptrace.SpansSettings
---@field keys? integer how many arguments make a key

---@class ptrace.Result
local Result = {}

---Takes the keys and then the amount; a table takes its cells, or one table of them by name.
---@param ... any
---@return number? least with `keep`, the least value that can still be kept
function Result:add(...) end

---Prints what it holds, and empties it.
---@param time? integer
function Result:flush(time) end

---@class ptrace.Count
local Count = {}

---Prints the rows so far.
---@param time? integer
function Count:flush(time) end

---@class ptrace.Spans
local Spans = {}

---Opens a span, replacing any that has this key.
---@param key ptrace.Key|ptrace.Key[]
---@param ... any the rest of the key, the time, and a value to keep if you like
function Spans:open(key, ...) end

---Removes a span. Gives nil if there is none, or if events were lost while it was open.
---@param key ptrace.Key|ptrace.Key[]
---@param ... any the rest of the key, and the time
---@return integer? duration
---@return any value
function Spans:close(key, ...) end

---@param ... ptrace.Key|ptrace.Key[]
---@return integer? start
---@return any value
function Spans:peek(...) end

---@param ... ptrace.Key|ptrace.Key[]
function Spans:cancel(...) end

---@return { key: any, start: integer, value: any }[] open
function Spans:list() end

---@class ptrace
local pt = {}

---What --help and `ptrace scripts` say of the script. It comes before all other calls.
---@param description string|ptrace.Description
---@param more? ptrace.Description
function pt.describe(description, more) end

---Declares the script's options, and gives their values.
---@param options table<string|integer, ptrace.Option|string|number|boolean>
---@return table<string, any>
function pt.options(options) end

---Calls the handler for each event that matches, in time order.
---@param pattern string a name or a glob; "a|b" is b only where there is no a
---@param handler fun(e: ptrace.Event, args: table<string, any>)
---@param settings? ptrace.OnSettings
---@return boolean matches
function pt.on(pattern, handler, settings) end

---@class ptrace.CallSettings
---@field enter? fun(e: ptrace.Event, args: table<string, any>): any gives the handler's `value`
---@field arguments? string what to fetch at the entry: "size=arg1 path=arg2:string"
---@field returns? string the return's event, where the target is an event and not a function
---@field stack? boolean capture the stack at the return
---@field optional? boolean the input may lack the function

---Calls the handler at each return from a function. `args.ret` is the result.
---@param target string "vfs_read", "libc:malloc", or a glob
---@param handler fun(e: ptrace.Event, args: table, duration: integer, name: string, value: any)
---@param settings? ptrace.CallSettings
---@return boolean matches
function pt.on_call(target, handler, settings) end

---The event at a function's entry: "kprobe:vfs_read", "uprobe:libc:malloc".
---@param target string
---@return string
function pt.probe(target) end

---@class ptrace.Input
---@field name string
---@field live boolean
---@field arch? string
---@field page_size? integer
---@field per_task boolean it saw only some tasks
---@field some_cpus boolean it saw only some CPUs

---@return ptrace.Input
function pt.input() end

---@class ptrace.Counter
local Counter = {}

---@param amount? integer 1 by default
function Counter:add(amount) end

---A quality counter, for what the script leaves out. It is printed as "N meaning".
---@param name string
---@param meaning string
---@return ptrace.Counter
function pt.counter(name, meaning) end

---Whether the input has that event, and field.
---@param event string
---@param field? string
---@return boolean
function pt.has(event, field) end

---@param interval string|integer of trace time: "100ms", or nanoseconds
---@param handler fun(time: integer)
function pt.every(interval, handler) end

---Calls the handler where events are missing.
---@param handler fun(gap: ptrace.Gap)
function pt.on_gap(handler) end

---Calls the handler when the input has ended, before results are printed.
---@param handler fun(time: integer)
function pt.on_end(handler) end

---Asks for no more events.
function pt.stop() end

---Pairs the start of something with its end.
---@param settings? ptrace.SpansSettings
---@return ptrace.Spans
function pt.spans(settings) end

---A sum for each key.
---@param name string
---@param settings? ptrace.CountsSettings
---@return ptrace.Result
function pt.counts(name, settings) end

---Count, total, avg, min, p50, p99 and max for each key.
---@param name string
---@param settings? ptrace.StatsSettings
---@return ptrace.Result
function pt.stats(name, settings) end

---Counts in power-of-two buckets.
---@param name string
---@param settings? ptrace.HistogramSettings
---@return ptrace.Result
function pt.histogram(name, settings) end

---Collapsed stacks, with the keys as their roots.
---@param name string
---@param settings? ptrace.StacksSettings
---@return ptrace.Result
function pt.stacks(name, settings) end

---Rows as they are given.
---@param name string
---@param settings ptrace.TableSettings
---@return ptrace.Result
function pt.table(name, settings) end

---A result that ptrace fills itself; live, inside the kernel.
---@param settings ptrace.CountSettings
---@return ptrace.Count
function pt.count(settings) end

---@param tid integer?
---@return ptrace.Task?
function pt.task(tid) end

---The function at an address, in the kernel or in a task: by default, the event's.
---@param address integer?
---@param tid? integer
---@return string?
function pt.symbol(address, tid) end

---"openat", for the recorded architecture.
---@param number integer?
---@param compat? boolean of a 32-bit task
---@return string?
function pt.syscall_name(number, compat) end

---"ENOENT" for 2 or -2.
---@param number integer?
---@return string?
function pt.errno_name(number) end

---"S", "D", "R+", ...
---@param prev_state integer?
---@return string?
function pt.task_state(prev_state) end

---The names that an event's format gives a value: "GFP_KERNEL".
---@param event string
---@param field string
---@param value integer?
---@return string?
function pt.field_names(event, field, value) end

---"0xff"
---@param number integer?
---@return string?
function pt.hex(number) end

---"10.0.0.1" or "::1", from 4 or 16 bytes.
---@param bytes integer[]?
---@return string?
function pt.ip_address(bytes) end

---"1.25 ms"
---@param ns number?
---@return string?
function pt.duration(ns) end

---"4.00 KiB"
---@param count number?
---@return string?
function pt.bytes(count) end

---"12.000345"
---@param ns integer?
---@return string?
function pt.time(ns) end

---The time of the current event.
---@return integer
function pt.now() end

---Writes a warning to standard error.
---@param text string
function pt.warn(text) end

return pt
