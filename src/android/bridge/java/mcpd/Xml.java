package mcpd;

/** Text that is well-formed XML whatever an app puts in it. */
final class Xml {
    final StringBuilder text = new StringBuilder();

    void flag(String name, boolean set) {
        if (set) {
            attribute(name, true);
        }
    }

    void unlessEmpty(String name, String value) {
        if (!value.isEmpty()) {
            attribute(name, value);
        }
    }

    void attribute(String name, Object value) {
        String raw = value == null ? "" : value.toString();
        text.append(' ').append(name).append("=\"");
        for (int at = 0; at < raw.length(); ) {
            int point = raw.codePointAt(at);
            at += Character.charCount(point);
            if ("\t\n\r\"&<>".indexOf(point) >= 0) {
                text.append("&#").append(point).append(';');
            } else {
                text.appendCodePoint(fitsXml(point) ? point : '.');
            }
        }
        text.append('"');
    }

    private static boolean fitsXml(int point) {
        return point >= 0x20 && point <= 0xd7ff || point >= 0xe000 && point <= 0xfffd || point >= 0x10000;
    }
}
