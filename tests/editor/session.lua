-- A short session in Neovim, set up as the manual says. It prints what it saw as JSON.
vim.cmd("filetype on")
dofile("setup.lua")
vim.cmd.edit("six-faults.yaml")

local function wait_for(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0, { severity = "ERROR" }) == count end, 10), ("expected %d diagnostics"):format(count))
end

local function ask(method)
  local client = vim.lsp.get_clients()[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 60000).result
end

local seen = {}
wait_for(6)
vim.fn.search("serviceAcountName")
vim.lsp.buf.code_action({ apply = true })
wait_for(5)
seen.fixed = vim.trim(vim.api.nvim_get_current_line())
seen.hover = ask("textDocument/hover").contents.value

vim.cmd([[%s/{name: confg,/{subPath: é😀, name: confg,/]])
vim.fn.search("replicas")
vim.cmd("normal! opau")
vim.cmd("left 2")
wait_for(6)
vim.cmd("normal! $")
seen.completions = vim.tbl_map(function(item) return item.label end, ask("textDocument/completion"))
seen.marked = vim.tbl_map(function(each)
  return vim.api.nvim_buf_get_text(0, each.lnum, each.col, each.end_lnum, each.end_col, {})[1]
end, vim.diagnostic.get(0))
io.stdout:write(vim.json.encode(seen))
