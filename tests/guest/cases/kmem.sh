# shellcheck shell=dash
# Live slab figures are exact: 200 messages of 648 bytes in objects of 1024, of which 50 stay.
set_sysctl msgmnb 4000000
ptrace kmem stat --caller --format json -o report -- kmem 200 150 600 16
tr -d ' \n' <report | tr '{' '\n' | grep '"load_msg' >row
expect_text '"count":200,' row
expect_text '"bytes_requested":129600[,}]' row
expect_text '"bytes_allocated":204800[,}]' row
expect_text '"bytes_live":51200[,}]' row
