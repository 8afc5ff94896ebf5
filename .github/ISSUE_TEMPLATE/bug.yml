name: Bug report
description: Something does not work on your phone.
body:
  - type: textarea
    id: problem
    attributes:
      label: What went wrong
      description: The tool or command, what you expected, and what happened. Take out anything private.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: What doctor printed
      description: >-
        Unlock the phone and run `android-mcpd doctor --full --report report.json` in Termux, or
        `scripts/test-device --report report.json` on a laptop. It works in Settings and changes nothing.
      render: text
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: report.json
      description: >-
        Drop the file here, so that we can replay your phone in our tests. It holds your phone's model and Android
        version and the layout of the screens that it read. Texts, names, numbers and addresses are replaced, and it
        holds no picture. This page is public, so read the file first.
  - type: input
    id: client
    attributes:
      label: MCP client
      description: Its name and version, if one is involved.
