package mcpd;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One fresh reading of every window, as the XML of {@code uiautomator dump --windows}. */
final class Tree {
    private static final int MAX_NODES = 50_000;
    private static final int MAX_DEPTH = 500;
    private static final int MAX_CHARS = 16 << 20;
    private static final String[] WINDOW_TYPES = {
        "APPLICATION", "INPUT_METHOD", "SYSTEM", "ACCESSIBILITY_OVERLAY", "SPLIT_SCREEN_DIVIDER",
        "MAGNIFICATION_OVERLAY"
    };

    final StringBuilder xml = new StringBuilder("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>");
    final StringBuilder windowIds = new StringBuilder();
    /** The nodes that take text or a value. */
    final Map<String, AccessibilityNodeInfo> byHandle = new HashMap<>();

    private final Set<AccessibilityNodeInfo> seen = new HashSet<>();
    private final Rect bounds = new Rect();

    Tree(UiAutomation automation, AccessibilityServiceInfo service) throws Refusal {
        // The one public call that empties the node cache on every level.
        automation.setServiceInfo(service);
        List<AccessibilityWindowInfo> windows = automation.getWindows();
        AccessibilityNodeInfo onlyRoot = windows.isEmpty() ? automation.getRootInActiveWindow() : null;
        if (onlyRoot != null) {
            windowIds.append(onlyRoot.getWindowId());
            hierarchy(onlyRoot);
            return;
        }
        xml.append("<displays><display id=\"0\">");
        for (int index = 0; index < windows.size(); index++) {
            window(windows.get(index), index);
        }
        xml.append("</display></displays>");
    }

    private void window(AccessibilityWindowInfo window, int index) throws Refusal {
        int type = window.getType();
        windowIds.append(window.getId()).append(' ');
        window.getBoundsInScreen(bounds);
        xml.append("<window");
        attribute("index", index);
        attribute("title", window.getTitle());
        attribute("bounds", bounds.toShortString());
        attribute("active", window.isActive());
        attribute("focused", window.isFocused());
        attribute("accessibility-focused", window.isAccessibilityFocused());
        attribute("id", window.getId());
        attribute("layer", window.getLayer());
        boolean named = type >= 1 && type <= WINDOW_TYPES.length;
        attribute("type", named ? "TYPE_" + WINDOW_TYPES[type - 1] : "<UNKNOWN:" + type + ">");
        xml.append('>');
        AccessibilityNodeInfo root = window.getRoot();
        if (root != null) {
            hierarchy(root);
        }
        xml.append("</window>");
    }

    private void hierarchy(AccessibilityNodeInfo root) throws Refusal {
        xml.append("<hierarchy>");
        node(root, 0, 1);
        xml.append("</hierarchy>");
    }

    private void node(AccessibilityNodeInfo node, int index, int depth) throws Refusal {
        // An app can name an ancestor as a child.
        if (!seen.add(node)) {
            return;
        }
        if (seen.size() > MAX_NODES || depth > MAX_DEPTH || xml.length() > MAX_CHARS) {
            throw new Refusal("the tree is too large");
        }
        xml.append("<node");
        attribute("index", index);
        stockAttributes(node);
        addedAttributes(node);
        xml.append('>');
        for (int position = 0; position < node.getChildCount(); position++) {
            // Null when the view has gone since its parent was read.
            AccessibilityNodeInfo child = node.getChild(position);
            if (child != null && child.isVisibleToUser()) {
                node(child, position, depth + 1);
            }
        }
        xml.append("</node>");
    }

    private void stockAttributes(AccessibilityNodeInfo node) {
        node.getBoundsInScreen(bounds);
        attribute("text", node.getText());
        attribute("resource-id", node.getViewIdResourceName());
        attribute("class", node.getClassName());
        attribute("package", node.getPackageName());
        attribute("content-desc", node.getContentDescription());
        attribute("checkable", node.isCheckable());
        attribute("checked", node.isChecked());
        attribute("clickable", node.isClickable());
        attribute("enabled", node.isEnabled());
        attribute("focusable", node.isFocusable());
        attribute("focused", node.isFocused());
        attribute("scrollable", node.isScrollable());
        attribute("long-clickable", node.isLongClickable());
        attribute("password", node.isPassword());
        attribute("selected", node.isSelected());
        attribute("bounds", bounds.toShortString());
    }

    private void addedAttributes(AccessibilityNodeInfo node) {
        attribute("drawing-order", node.getDrawingOrder());
        if (node.getHintText() != null) {
            attribute("hint", node.getHintText());
        }
        flag("showing-hint", node.isShowingHintText());
        flag("editable", node.isEditable());
        if (node.isScrollable()) {
            List<AccessibilityAction> actions = node.getActionList();
            boolean sideways = actions.contains(AccessibilityAction.ACTION_SCROLL_LEFT)
                    || actions.contains(AccessibilityAction.ACTION_SCROLL_RIGHT);
            boolean upright = actions.contains(AccessibilityAction.ACTION_SCROLL_UP)
                    || actions.contains(AccessibilityAction.ACTION_SCROLL_DOWN);
            if (sideways != upright) {
                attribute("sideways", sideways);
            }
        }
        AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
        boolean settable = range != null && node.getActionList().contains(AccessibilityAction.ACTION_SET_PROGRESS);
        if (range != null) {
            attribute("range-min", range.getMin());
            attribute("range-max", range.getMax());
            attribute("range-value", range.getCurrent());
        }
        flag("settable", settable);
        if (settable || node.isEditable()) {
            String handle = handle(node);
            attribute("handle", handle);
            byHandle.put(handle, node);
        }
    }

    /** Names the view, which is what a node's hash code stands for, and what it shows: lists reuse their views. */
    private String handle(AccessibilityNodeInfo node) {
        String shown = node.getViewIdResourceName() + "\n" + node.getContentDescription() + "\n" + node.getHintText()
                + "\n" + node.getText() + "\n" + bounds.toShortString();
        return node.getWindowId() + "." + node.hashCode() + "." + shown.hashCode();
    }

    private void flag(String name, boolean set) {
        if (set) {
            attribute(name, true);
        }
    }

    private void attribute(String name, Object value) {
        String text = value == null ? "" : value.toString();
        xml.append(' ').append(name).append("=\"");
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            at += Character.charCount(point);
            if ("\t\n\r\"&<>".indexOf(point) >= 0) {
                xml.append("&#").append(point).append(';');
            } else {
                xml.appendCodePoint(fitsXml(point) ? point : '.');
            }
        }
        xml.append('"');
    }

    private static boolean fitsXml(int point) {
        return point >= 0x20 && point <= 0xd7ff || point >= 0xe000 && point <= 0xfffd || point >= 0x10000;
    }
}
