---@meta _
-- lua/binding/system.c

---@class foschia.native
local native = {}

---@return number seconds
function native.now() end

---@param file file*
---@return boolean
---@return integer? columns if it tells them
function native.is_terminal(file) end

---Adds to the one count that all the threads of this process share.
---@param lines integer
---@return integer total
function native.count_lines(lines) end

---@param text string
---@return integer columns that it takes on a terminal
function native.width(text) end

---What this thread is at, should it crash.
---@param task string? nil once that is over
function native.note_task(task) end

---@param file file*
---@return boolean? done
---@return string? problem
function native.sync_file(file) end

---@param bytes string
---@return string
function native.hash(bytes) end

---128 bits, as hexadecimal digits.
---@param ... string
---@return string
function native.key(...) end

---@param path string
---@return string? hash as of its bytes, which are never all in memory
---@return string? problem
function native.file_hash(path) end

---@param path string of a regular file
---@return string? key of its bytes
---@return string? problem
function native.file_key(path) end

---@param path string
---@return boolean is_whole false for a folder, or a header whose voxels lie in another file
function native.is_whole_image(path) end

---@param path string
---@return "slice"|"drawing"|"aside"|nil part if it starts as a file of a series, such as DICOM
function native.part_in_series(path) end

---Hashes that name a file's series, the one that it was drawn on, and its frame of reference.
---@alias foschia.SeriesLinks { series: string?, drawn_on: string?, frame: string? }

---@param paths string[] files of series
---@return foschia.SeriesLinks[]
function native.series_links(paths) end

---@return string kernel the file of its library
---@return string binding the file of this module, or of the program that it is part of
function native.binaries() end

---Locks the file until it is closed or the process ends. A file system without locks grants all.
---@param file file* open for writing
---@param waits boolean? until another process has let go
---@return boolean granted false if another process holds the lock
---@return boolean is_held false too on such a file system
function native.lock_file(file, waits) end

---@param path string of a new folder, which only its owner may enter
---@return boolean? done
function native.make_private_folder(path) end

---@param text string goes to standard error if SIGINT or SIGTERM ends the process
function native.say_on_interrupt(text) end

---One form for every letter case and Unicode spelling of a text.
---@param text string
---@return string
function native.fold_case(text) end

---@param seed integer
---@param purpose string
---@param index integer
---@return integer
function native.derive_seed(seed, purpose, index) end

---@param list any[]
---@param seed integer
function native.shuffle(list, seed) end

---@param x number
---@return number
function native.log_gamma(x) end

---@param x number
---@return number
function native.erfc(x) end
