/* Sets apart the code that an idle daemon does not run. The kernel maps code 64 KiB or more at a time, so mixed in
   with the rest, most of it would be resident from the start. A pattern that goes stale costs only memory. */
SECTIONS {
  /* Exceptions to the patterns below: start-up and the tool listing run these. */
  .text.start_up : {
    *(.text.*schemars* .text.*augment_args* .text.*drop_in_place*android_mcpd*)
    *(.text.*android_mcpd5tools*5tools17h* .text.*4Tool*changes17h* .text.*4Tool*reads17h* .text.*5Phone3new*)
  }
  .text.on_demand : {
    *(.text.*android_mcpd?android* .text.*android_mcpd?browser* .text.*android_mcpd?doctor* .text.*android_mcpd?driver*)
    *(.text.*android_mcpd?files* .text.*android_mcpd?online* .text.*android_mcpd?screen* .text.*android_mcpd?termux*)
    *(.text.*android_mcpd?tools* .text.*android_mcpd..tools* .text.*android_mcpd..android* .text.*android_mcpd..screen*)
    *(.text.*android_mcpd?client?laptop* .text.*android_mcpd?client?relay* .text.*android_mcpd?client?link*)
    *(.text.*android_mcpd?exec?worker* .text.*android_mcpd?cli?service* .text.*android_mcpd?cli?connect*)
    *(.text.*fast_image_resize* .text.*jpeg* .text.*png* .text.*image* .text.*flate* .text.*miniz_oxide*)
    *(.text.*regex* .text.*aho_corasick* .text.*grep_* .text.*globset* .text.*encoding_rs* .text.*cap_primitives*)
    *(.text.*rustls* .text.*webpki* .text.*rcgen* .text.*ureq* .text.*tungstenite* .text.*hyper?client*)
    *(.text.*jiff* .text.*toml* .text.*quick_xml* .text.*sysinfo* .text.*serde_path_to_error* .text.*slice4sort*)
    *(.text.*clap_complete* .text.*clap_builder?output* .text.*clap_builder?error*)
    *(.text.*elicitation* .text.*5gimli4read*5parse* .text.*symbolize*)
    *libring-*:*curve25519*(.text.*) *libring-*:*p256*(.text .text.*) *libring-*:*aes*(.text .text.*)
    *libring-*:*chacha*(.text .text.*) *libring-*:*mont*(.text .text.*)
  }
} INSERT AFTER .text;
