package mcpd;

import android.graphics.Rect;
import android.graphics.RectF;
import android.os.Bundle;
import android.os.Parcelable;
import android.text.Spanned;
import android.text.style.CharacterStyle;
import android.text.style.ClickableSpan;
import android.text.style.ParagraphStyle;
import android.text.style.SuggestionSpan;
import android.view.accessibility.AccessibilityNodeInfo;

/** What a node's text has beside its characters. */
final class Spans {
    private Spans() {}

    /** The start and end of each link, in UTF-16 units: {@code "4-9 20-31"}. */
    static String links(CharSequence text) {
        if (!(text instanceof Spanned)) {
            return "";
        }
        Spanned spanned = (Spanned) text;
        StringBuilder links = new StringBuilder();
        for (ClickableSpan link : spanned.getSpans(0, text.length(), ClickableSpan.class)) {
            links.append(spanned.getSpanStart(link)).append('-').append(spanned.getSpanEnd(link)).append(' ');
        }
        return links.toString().trim();
    }

    /** A keyboard's underline and a spelling checker's are not the text's own. */
    static boolean isStyled(CharSequence text) {
        if (text instanceof Spanned) {
            Spanned spanned = (Spanned) text;
            for (Object span : spanned.getSpans(0, text.length(), Object.class)) {
                boolean isOwn = (spanned.getSpanFlags(span) & Spanned.SPAN_COMPOSING) == 0
                        && !(span instanceof SuggestionSpan);
                if (isOwn && (span instanceof CharacterStyle || span instanceof ParagraphStyle)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A line of {@code [left,top][right,bottom]} for each of these characters that shows. */
    static String locate(AccessibilityNodeInfo node, int start, int length) {
        String key = AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_KEY;
        Bundle arguments = new Bundle();
        arguments.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_START_INDEX, start);
        arguments.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_LENGTH, length);
        Parcelable[] boxes = node.refreshWithExtraData(key, arguments) ? node.getExtras().getParcelableArray(key) : null;
        StringBuilder lines = new StringBuilder();
        for (int at = 0; boxes != null && at < boxes.length; at++) {
            if (boxes[at] instanceof RectF) {
                Rect box = new Rect();
                ((RectF) boxes[at]).round(box);
                lines.append(box.toShortString()).append('\n');
            }
        }
        return lines.toString();
    }
}
