package mcpd;

import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A screenshot in the raw format of {@code screencap}. */
final class Frame {
    private static final int HEADER_BYTES = 16;
    private static final int RGBA_8888 = 1;

    private Frame() {}

    static byte[] of(Bitmap screenshot) throws Refusal {
        // A hardware bitmap's pixels can be read only from a copy.
        Bitmap bitmap = screenshot == null ? null : screenshot.copy(Bitmap.Config.ARGB_8888, false);
        if (bitmap == null) {
            throw new Refusal("Android gave no screenshot");
        }
        screenshot.recycle();
        ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + bitmap.getByteCount()).order(ByteOrder.LITTLE_ENDIAN);
        frame.putInt(bitmap.getWidth()).putInt(bitmap.getHeight()).putInt(RGBA_8888);
        frame.putInt(number(bitmap.getColorSpace()));
        bitmap.copyPixelsToBuffer(frame);
        bitmap.recycle();
        return frame.array();
    }

    private static int number(ColorSpace space) {
        if (ColorSpace.get(ColorSpace.Named.SRGB).equals(space)) {
            return 1;
        }
        return ColorSpace.get(ColorSpace.Named.DISPLAY_P3).equals(space) ? 2 : 0;
    }
}
