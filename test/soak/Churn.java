// Work that a JVM does outside its own heap: direct buffers, zlib, class loading and threads.
// Every round must give the same checksums. usage: java Churn SECONDS
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

public final class Churn {
    private static ByteBuffer packAndUnpack(ByteBuffer plain) throws DataFormatException {
        ByteBuffer packed = ByteBuffer.allocateDirect(2 * plain.capacity() + 64);
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        deflater.setInput(plain);
        deflater.finish();
        deflater.deflate(packed);
        deflater.end();

        ByteBuffer copy = ByteBuffer.allocateDirect(plain.capacity());
        Inflater inflater = new Inflater();
        inflater.setInput(packed.flip());
        inflater.inflate(copy);
        inflater.end();
        if (!copy.flip().equals(plain.flip()))
            throw new AssertionError("a buffer changed");
        return copy;
    }

    // Each loader defines a class of its own, which a later collection unloads.
    private static long throughNewClass(long value) {
        Object proxy = Proxy.newProxyInstance(new ClassLoader() {},
                new Class<?>[] {LongSupplier.class}, (self, method, arguments) -> value);
        return ((LongSupplier) proxy).getAsLong();
    }

    private static long work(int seed) throws DataFormatException {
        Random random = new Random(seed);
        List<ByteBuffer> kept = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            ByteBuffer plain = ByteBuffer.allocateDirect(1 + random.nextInt(2 << i % 18));
            while (plain.hasRemaining())
                plain.put((byte) random.nextInt(16));
            kept.add(packAndUnpack(plain.flip()));
        }
        CRC32 checksum = new CRC32();
        kept.forEach(checksum::update);
        return throughNewClass(checksum.getValue());
    }

    private static List<Long> round() throws Exception {
        List<FutureTask<Long>> tasks = new ArrayList<>();
        for (int seed : new int[] {1, 2, 3, 4, 5, 6})
            tasks.add(new FutureTask<>(() -> work(seed)));
        tasks.forEach(task -> new Thread(task).start());
        if (new ProcessBuilder("true").start().waitFor() != 0)
            throw new AssertionError("a child failed");
        List<Long> checksums = new ArrayList<>();
        for (FutureTask<Long> task : tasks)
            checksums.add(task.get());
        return checksums;
    }

    public static void main(String[] arguments) throws Exception {
        long end = System.currentTimeMillis() + 1000 * Long.parseLong(arguments[0]);
        List<Long> first = round();
        while (System.currentTimeMillis() < end)
            if (!round().equals(first))
                throw new AssertionError("a round differs from the first");
        for (int i = 0; i < first.size(); i++)
            System.out.println("thread" + i + " " + first.get(i));
    }
}
