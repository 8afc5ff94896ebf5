package mcpd;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.graphics.Rect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Plays vectors.txt, whose first lines explain it. */
final class Vectors {
    private Session.Answer tree;
    private Session.Answer last;
    private Session.Answer before;
    private String kept;

    void play(Session session, Consumer<String> show) throws Exception {
        for (String line : Files.readAllLines(Path.of(System.getProperty("vectors")))) {
            String[] words = line.split(" ", 3);
            switch (words[0]) {
                case "", "#" -> {}
                case "=" -> show.accept(words[1]);
                case ">" -> session.send(fill(line.substring(2)));
                case "<" -> expect(line, session.next());
                case "?", "!" -> {
                    String node = node(words[1]);
                    assertEquals(line + " in " + node, words[0].equals("?"), node.contains(words[2]));
                }
                case "keep" -> kept = Session.attribute(node(words[1]), "handle");
                case "events" -> assertEquals(line, words[1].equals("more"), last.events() > before.events());
                case "windows" -> assertEquals(line, words[1].equals("more"), last.windows() > before.windows());
                default -> throw new AssertionError(line);
            }
        }
    }

    private void expect(String line, Session.Answer answer) {
        String[] words = line.split(" ", 4);
        assertEquals(answer.text(), words[1] + " " + words[2], answer.id() + " " + answer.status());
        assertTrue(line + " in " + answer.status(), words.length < 4 || answer.text().contains(words[3]));
        before = last;
        last = answer;
        tree = answer.text().startsWith("<?xml") ? answer : tree;
    }

    private String node(String name) {
        return tree.node(":id/" + name + "\"");
    }

    private String fill(String request) {
        return Pattern.compile("\\{(\\w+)(\\.centre)?}").matcher(request.replace('␣', ' ')).replaceAll(found -> {
            if (found.group(2) != null) {
                String edges = Session.attribute(node(found.group(1)), "bounds").replaceAll("\\D+", " ").trim();
                Rect bounds = Rect.unflattenFromString(edges);
                return bounds.centerX() + " " + bounds.centerY();
            }
            return switch (found.group(1)) {
                case "kept" -> kept;
                case "events" -> String.valueOf(last.events());
                default -> Session.attribute(node(found.group(1)), "handle");
            };
        });
    }
}
