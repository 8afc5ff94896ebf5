package mcpd;

import android.graphics.Rect;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/** Reads one window's nodes. Each fetch from an app that hangs blocks for 5 s, so this runs on a thread of its own. */
abstract class Hierarchy implements Callable<Void> {
    static final int MAX_NODES = 50_000;
    static final int MAX_CHARS = 16 << 20;
    private static final int MAX_DEPTH = 500;
    /** All of a long page that is scrolled out of sight is invisible too, and costs a fetch for each node. */
    private static final int MAX_INVISIBLE = 500;

    final Xml xml = new Xml();
    /** The nodes that a request can name. */
    final Map<String, AccessibilityNodeInfo> byHandle = new HashMap<>();
    final Set<AccessibilityNodeInfo> seen = new HashSet<>();
    volatile long lastAnswer = Events.now();
    volatile boolean abandoned;
    int windowId;

    private final Rect bounds = new Rect();
    private int invisible;

    /** Null if the window has no content. */
    abstract AccessibilityNodeInfo root();

    @Override
    public Void call() throws Refusal {
        AccessibilityNodeInfo root = root();
        if (root != null) {
            windowId = root.getWindowId();
            xml.text.append("<hierarchy>");
            node(root, 0, 1, false);
            xml.text.append("</hierarchy>");
        }
        return null;
    }

    private void node(AccessibilityNodeInfo node, int index, int depth, boolean inPage) throws Refusal {
        // An app can name an ancestor as a child.
        if (!seen.add(node)) {
            return;
        }
        if (seen.size() > MAX_NODES || depth > MAX_DEPTH || xml.text.length() > MAX_CHARS) {
            throw new Refusal("the tree is too large");
        }
        if (depth == 1 || node.isVisibleToUser()) {
            xml.text.append("<node");
            xml.attribute("index", index);
            stockAttributes(node);
            addedAttributes(node);
            xml.text.append('>');
            children(node, depth, inPage || TextUtils.equals("android.webkit.WebView", node.getClassName()), true);
            xml.text.append("</node>");
        } else if (inPage) {
            // Chromium calls some parents of visible nodes invisible (Maestro#169).
            children(node, depth, true, false);
        }
    }

    private void children(AccessibilityNodeInfo node, int depth, boolean inPage, boolean shows) throws Refusal {
        for (int position = 0; position < node.getChildCount(); position++) {
            lastAnswer = Events.now();
            if (abandoned || !shows && invisible >= MAX_INVISIBLE) {
                return;
            }
            // Null when the view has gone since its parent was read.
            AccessibilityNodeInfo child = node.getChild(position);
            if (child != null) {
                invisible += shows || child.isVisibleToUser() ? 0 : 1;
                node(child, position, depth + 1, inPage);
            }
        }
    }

    private void stockAttributes(AccessibilityNodeInfo node) {
        node.getBoundsInScreen(bounds);
        xml.attribute("text", node.getText());
        xml.attribute("resource-id", node.getViewIdResourceName());
        xml.attribute("class", node.getClassName());
        xml.attribute("package", node.getPackageName());
        xml.attribute("content-desc", node.getContentDescription());
        xml.attribute("checkable", node.isCheckable());
        xml.attribute("checked", node.isChecked());
        xml.attribute("clickable", node.isClickable());
        xml.attribute("enabled", node.isEnabled());
        xml.attribute("focusable", node.isFocusable());
        xml.attribute("focused", node.isFocused());
        xml.attribute("scrollable", node.isScrollable());
        xml.attribute("long-clickable", node.isLongClickable());
        xml.attribute("password", node.isPassword());
        xml.attribute("selected", node.isSelected());
        xml.attribute("bounds", bounds.toShortString());
    }

    private void addedAttributes(AccessibilityNodeInfo node) {
        xml.attribute("drawing-order", node.getDrawingOrder());
        if (node.getHintText() != null) {
            xml.attribute("hint", node.getHintText());
        }
        xml.flag("showing-hint", node.isShowingHintText());
        xml.flag("editable", node.isEditable());
        xml.flag("multi-line", node.isEditable() && node.isMultiLine());
        xml.flag("styled", node.isEditable() && Spans.isStyled(node.getText()));
        List<AccessibilityAction> actions = node.getActionList();
        if (node.isScrollable()) {
            boolean sideways = actions.contains(AccessibilityAction.ACTION_SCROLL_LEFT)
                    || actions.contains(AccessibilityAction.ACTION_SCROLL_RIGHT);
            boolean upright = actions.contains(AccessibilityAction.ACTION_SCROLL_UP)
                    || actions.contains(AccessibilityAction.ACTION_SCROLL_DOWN);
            if (sideways != upright) {
                xml.attribute("sideways", sideways);
            }
        }
        AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
        boolean settable = range != null && actions.contains(AccessibilityAction.ACTION_SET_PROGRESS);
        if (range != null) {
            xml.attribute("range-min", range.getMin());
            xml.attribute("range-max", range.getMax());
            xml.attribute("range-value", range.getCurrent());
        }
        xml.flag("settable", settable);
        String links = Spans.links(node.getText());
        String labelled = labelled(actions);
        xml.unlessEmpty("links", links);
        xml.unlessEmpty("actions", labelled);
        if (settable || node.isEditable() || !links.isEmpty() || !labelled.isEmpty()) {
            String handle = handle(node, labelled);
            xml.attribute("handle", handle);
            byHandle.put(handle, node);
        }
    }

    /** A line of {@code ID LABEL} for each action that the app has named. */
    private static String labelled(List<AccessibilityAction> actions) {
        StringBuilder lines = new StringBuilder();
        for (AccessibilityAction action : actions) {
            if (!TextUtils.isEmpty(action.getLabel())) {
                String label = action.getLabel().toString().replace('\n', ' ');
                lines.append(lines.length() == 0 ? "" : "\n").append(action.getId()).append(' ').append(label);
            }
        }
        return lines.toString();
    }

    /** Names the view, which is what a node's hash code stands for, and what it shows: lists reuse their views. */
    private String handle(AccessibilityNodeInfo node, String actions) {
        String shown = node.getViewIdResourceName() + "\n" + node.getContentDescription() + "\n" + node.getHintText()
                + "\n" + node.getText() + "\n" + bounds.toShortString() + actions;
        return node.getWindowId() + "." + node.hashCode() + "." + shown.hashCode();
    }
}
