import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.codehaus.mojo.animal_sniffer.Clazz;
import org.codehaus.mojo.animal_sniffer.SignatureChecker;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Links the bridge's classes against each Android release. Arguments: CLASSES PUBLIC_API_SIGNATURE LEVEL_JAR... */
public final class Members {
    private static final Set<String> HIDDEN = Set.of(
            "android/app/UiAutomation.<init>(Landroid/os/Looper;Landroid/app/IUiAutomationConnection;)V",
            "android/app/UiAutomation.connect(I)V",
            "android/app/UiAutomationConnection.<init>()V");
    /** From classes that the release jars lack. */
    private static final Set<String> INHERITED =
            Set.of("java/lang/Object.equals(Ljava/lang/Object;)Z", "java/lang/Thread.start()V");
    /** Hidden in level 26 and overridden by ShellContext, which does no good unless the framework has it. */
    private static final Member OVERRIDDEN =
            new Member("android/content/ContextWrapper", "getOpPackageName()Ljava/lang/String;", false);

    /** A field's signature is name#type, as in Animal Sniffer's files. */
    private record Member(String owner, String signature, boolean isStatic) implements Comparable<Member> {
        @Override
        public String toString() {
            return owner + "." + signature;
        }

        @Override
        public int compareTo(Member other) {
            return toString().compareTo(other.toString());
        }
    }

    /** A constant of the bridge's {@code Hidden}. */
    private record Reflected(int first, int last, String owner, String member) {}

    private Members() {}

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Set<Member> used = used(Path.of(args[0]));
        List<String> faults = new ArrayList<>();

        Map<String, Clazz> publicApi = SignatureChecker.loadClasses(Files.newInputStream(Path.of(args[1])));
        Set<String> hidden = new TreeSet<>();
        used.stream().filter(member -> !isListed(publicApi, member.owner, member.signature))
                .forEach(member -> hidden.add(member.toString()));
        if (!hidden.equals(HIDDEN)) {
            faults.add("Outside the public API of level 26: " + hidden);
        }

        // The release jars lack most of java.*, which the public API has just vouched for.
        used.removeIf(member -> !member.owner.startsWith("android/"));
        used.add(OVERRIDDEN);
        List<Reflected> reflected = reflected(Path.of(args[0]));
        for (String jar : List.of(args).subList(2, args.length)) {
            try (ZipFile level = new ZipFile(jar)) {
                for (Member member : used) {
                    if (!links(level, member.owner, member)) {
                        faults.add(jar + " lacks " + member);
                    }
                }
                int number = Integer.parseInt(Path.of(jar).getFileName().toString().replace(".jar", ""));
                for (Reflected member : reflected) {
                    if (member.first <= number && number <= member.last && !declares(level, member)) {
                        faults.add(jar + " lacks " + member);
                    }
                }
                if (!clearsCache(level)) {
                    faults.add("In " + jar + ", setServiceInfo does not clear the node cache");
                }
            }
        }
        faults.forEach(System.err::println);
        int count = used.size() + reflected.size();
        System.out.printf("%d members on %d API levels: %d faults%n", count, args.length - 2, faults.size());
        System.exit(faults.isEmpty() ? 0 : 1);
    }

    private static Set<Member> used(Path classes) throws IOException {
        Set<Member> used = new TreeSet<>();
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                for (MethodNode method : parse(Files.newInputStream(file)).methods) {
                    for (AbstractInsnNode step : method.instructions) {
                        int code = step.getOpcode();
                        if (step instanceof MethodInsnNode call) {
                            used.add(new Member(call.owner, call.name + call.desc, code == Opcodes.INVOKESTATIC));
                        } else if (step instanceof FieldInsnNode field) {
                            boolean isStatic = code == Opcodes.GETSTATIC || code == Opcodes.PUTSTATIC;
                            used.add(new Member(field.owner, field.name + "#" + field.desc, isStatic));
                        }
                    }
                }
            }
        }
        used.removeIf(member -> member.owner.startsWith("mcpd/") || member.owner.startsWith("[Lmcpd/"));
        return used;
    }

    private static List<Reflected> reflected(Path classes) throws IOException, ReflectiveOperationException {
        List<Reflected> reflected = new ArrayList<>();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            for (Object constant : loader.loadClass("mcpd.Hidden").getEnumConstants()) {
                reflected.add(new Reflected((int) field(constant, "firstLevel"), (int) field(constant, "lastLevel"),
                        (String) field(constant, "owner"), (String) field(constant, "member")));
            }
        }
        return reflected;
    }

    private static Object field(Object object, String name) throws ReflectiveOperationException {
        Field field = object.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(object);
    }

    private static boolean declares(ZipFile level, Reflected wanted) throws IOException {
        ClassNode type = load(level, wanted.owner.replace('.', '/'));
        if (type == null) {
            return false;
        }
        Stream<String> methods = type.methods.stream().map(method -> Stream.of(Type.getArgumentTypes(method.desc))
                .map(Type::getClassName).collect(Collectors.joining(",", method.name + "(", ")")));
        return Stream.concat(methods, type.fields.stream().map(field -> field.name)).anyMatch(wanted.member::equals);
    }

    private static boolean isListed(Map<String, Clazz> api, String owner, String signature) {
        Clazz type = api.get(owner);
        if (type == null || type.getSignatures().contains(signature)) {
            return type != null;
        }
        Stream<String> parents = Stream.concat(Stream.of(type.getSuperClass()), Stream.of(type.getSuperInterfaces()));
        return !signature.startsWith("<init>") && parents.anyMatch(parent -> isListed(api, parent, signature));
    }

    private static boolean links(ZipFile level, String owner, Member member) throws IOException {
        ClassNode type = load(level, owner);
        if (type == null) {
            return INHERITED.contains(owner + "." + member.signature);
        }
        int wanted = Opcodes.ACC_PUBLIC | (member.isStatic ? Opcodes.ACC_STATIC : 0);
        Stream<Integer> declared = Stream.concat(
                type.methods.stream().filter(it -> member.signature.equals(it.name + it.desc)).map(it -> it.access),
                type.fields.stream().filter(it -> member.signature.equals(it.name + "#" + it.desc))
                        .map(it -> it.access));
        return declared.anyMatch(access -> (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC)) == wanted)
                || !member.signature.startsWith("<init>") && links(level, type.superName, member);
    }

    private static boolean clearsCache(ZipFile level) throws IOException {
        String client = "android/view/accessibility/AccessibilityInteractionClient";
        return calls(level, "android/app/UiAutomation", "setServiceInfo", client, "clearCache")
                && calls(level, client, "clearCache", "android/view/accessibility/AccessibilityCache", "clear");
    }

    private static boolean calls(ZipFile level, String owner, String name, String calledOwner, String calledName)
            throws IOException {
        return load(level, owner).methods.stream()
                .filter(method -> method.name.equals(name))
                .flatMap(method -> Stream.of(method.instructions.toArray()))
                .anyMatch(step -> step instanceof MethodInsnNode call
                        && call.owner.equals(calledOwner) && call.name.equals(calledName));
    }

    private static ClassNode load(ZipFile level, String name) throws IOException {
        ZipEntry entry = level.getEntry(name + ".class");
        return entry == null ? null : parse(level.getInputStream(entry));
    }

    private static ClassNode parse(InputStream in) throws IOException {
        try (in) {
            ClassNode type = new ClassNode();
            new ClassReader(in).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return type;
        }
    }
}
