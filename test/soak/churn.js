// Work that Node.js does outside its own heap: buffers, zlib, OpenSSL, the compiler and workers.
// Every round must give the same digests. usage: node churn.js SECONDS
'use strict';
const assert = require('assert');
const { execFileSync } = require('child_process');
const crypto = require('crypto');
const { once } = require('events');
const { promisify } = require('util');
const v8 = require('v8');
const vm = require('vm');
const { Worker, isMainThread, parentPort, workerData } = require('worker_threads');
const zlib = require('zlib');

// Returns its buffers, so that another thread frees them.
async function work(seed) {
    const cipher = crypto.createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16));
    const buffers = [];
    for (let i = 0; i < 150; i++) {
        const noise = cipher.update(Buffer.alloc(1 + (i * 7919) % (2 << i % 17)));
        const text = noise.toString('hex');
        const packed = await promisify(zlib.deflate)(v8.serialize({ i, text }));
        const copy = v8.deserialize(await promisify(zlib.inflate)(packed));
        assert.strictEqual(copy.text, text);
        const count = vm.runInNewContext(`text.split(/${i % 10}[a-f]+/).length`, copy);
        buffers.push(new TextEncoder().encode(count + text).buffer);
    }
    return buffers;
}

async function digestOfWorker(seed) {
    const worker = new Worker(__filename, { workerData: seed });
    const [[buffers]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    const input = Buffer.concat(buffers.map((buffer) => Buffer.from(buffer)));
    const digest = crypto.createHash('sha256').update(input).digest('hex');
    assert(execFileSync('sha256sum', { input }).toString().startsWith(digest));
    return digest;
}

async function main(seconds) {
    const end = Date.now() + seconds * 1000;
    const round = () => Promise.all([1, 2, 3, 4].map(digestOfWorker));
    const first = await round();
    while (Date.now() < end)
        assert.deepStrictEqual(await round(), first);
    first.forEach((digest, i) => console.log(`worker${i} ${digest}`));
}

if (isMainThread)
    main(Number(process.argv[2]));
else
    work(workerData).then((buffers) => parentPort.postMessage(buffers, buffers));
