package mcpd;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;

/** Answers each request of the protocol in docs/bridge.md. */
final class Server {
    private static final String GREETING = "android-mcpd bridge 1";

    private final UiAutomation automation;
    private final AccessibilityServiceInfo service;
    private final Replies replies;
    private final Events events = new Events();

    Server(UiAutomation automation, Replies replies) {
        this.automation = automation;
        this.replies = replies;
        service = automation.getServiceInfo();
        service.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
        automation.setOnAccessibilityEventListener(events);
    }

    /** Returns at the end of the input, or after {@code idle} milliseconds with nothing to do. */
    void serve(InputStream in, long idle) throws InterruptedException {
        replies.send("0", new Reply("ok", events.mark(), GREETING));
        Requests requests = new Requests(in) {
            @Override
            void answer(String[] words) {
                replies.send(words[0], reply(words));
            }
        };
        if (requests.runUntilIdle(idle)) {
            replies.send("0", new Reply("bye", events.mark(), ""));
        }
    }

    private Reply reply(String[] words) {
        Events.Mark before = events.mark();
        try {
            return carryOut(words, before);
        } catch (Refusal refusal) {
            return new Reply("refused", before, refusal.getMessage());
        } catch (Throwable failure) {
            return Reply.failed(failure);
        }
    }

    private Reply carryOut(String[] words, Events.Mark before) throws Refusal, InterruptedException, IOException {
        Bundle arguments = new Bundle();
        switch (word(words, 1)) {
            case "mark":
                return new Reply("ok", before, "");
            case "tree":
                Tree tree = new Tree(automation, service);
                events.sawWindows(tree.windowIds.toString());
                // An event during the reading may not show in the tree, so it counts as after it.
                return new Reply("ok", new Events.Mark(before.events, events.mark().windows), tree.xml.toString());
            case "frame":
                return new Reply("ok", before, Frame.of(automation.takeScreenshot()));
            case "touch":
            case "keys":
                int[] steps = new int[words.length - 2];
                for (int at = 0; at < steps.length; at++) {
                    steps[at] = (int) number(words, at + 2);
                }
                Input.play(automation, words[1].equals("touch"), steps);
                return new Reply("ok", before, "");
            case "text":
                String text = URLDecoder.decode(word(words, 3), "UTF-8");
                arguments.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
                return perform(words[2], AccessibilityAction.ACTION_SET_TEXT, arguments, before);
            case "progress":
                arguments.putFloat(AccessibilityNodeInfo.ACTION_ARGUMENT_PROGRESS_VALUE, (float) number(words, 3));
                return perform(words[2], AccessibilityAction.ACTION_SET_PROGRESS, arguments, before);
            case "quiet":
                return waited(events.awaitQuiet((long) number(words, 2), (long) number(words, 3)));
            case "next":
                return waited(events.awaitEvent((long) number(words, 2), (long) number(words, 3)));
            default:
                throw new Refusal("bad request");
        }
    }

    private Reply perform(String handle, AccessibilityAction action, Bundle arguments, Events.Mark before)
            throws Refusal {
        AccessibilityNodeInfo node = new Tree(automation, service).byHandle.get(handle);
        if (node == null) {
            return new Reply("changed", before, "");
        }
        return new Reply(node.performAction(action.getId(), arguments) ? "ok" : "declined", before, "");
    }

    private Reply waited(boolean inTime) {
        return new Reply(inTime ? "ok" : "timeout", events.mark(), "");
    }

    private static String word(String[] words, int index) throws Refusal {
        if (index >= words.length) {
            throw new Refusal("bad request");
        }
        return words[index];
    }

    private static double number(String[] words, int index) throws Refusal {
        try {
            return Double.parseDouble(word(words, index));
        } catch (NumberFormatException notANumber) {
            throw new Refusal("bad request");
        }
    }
}
